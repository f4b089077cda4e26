#include "bench/harness/raw_socket.hpp"

#include <algorithm>
#include <stdexcept>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/harness/system_calls.hpp"

namespace bench {
namespace {

constexpr timeval longest_silence{.tv_sec = 30};

}  // namespace

Descriptor::Descriptor()
    : number(checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {}

Descriptor::~Descriptor() {
    ::close(number);
}

std::uint16_t free_port() {
    return bind_to_free_port(Descriptor().number);
}

RawListener::RawListener() : port(bind_to_free_port(socket.number)) {
    checked(::listen(socket.number, SOMAXCONN), "listen");
}

RawSocket::RawSocket(std::uint16_t port) {
    const auto address = loopback(port);
    checked(::connect(socket_.number, reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "connect");
    set_options();
}

RawSocket::RawSocket(const RawListener& listener)
    : socket_(
          checked(::accept4(listener.socket.number, nullptr, nullptr, SOCK_CLOEXEC), "accept")) {
    set_options();
}

void RawSocket::set_options() const {
    set_option(socket_.number, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket_.number, SOL_SOCKET, SO_RCVTIMEO, longest_silence);
    set_option(socket_.number, SOL_SOCKET, SO_SNDTIMEO, longest_silence);
}

void RawSocket::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        bytes.remove_prefix(
            checked(::send(socket_.number, bytes.data(),
                           std::min(bytes.size(), most_bytes_per_call), MSG_NOSIGNAL),
                    "send"));
    }
}

std::size_t RawSocket::receive(std::span<char> space) const {
    const auto count = checked(
        ::recv(socket_.number, space.data(), std::min(space.size(), most_bytes_per_call), 0),
        "recv");
    if (count == 0) {
        throw std::runtime_error("a server closed its connection");
    }
    return count;
}

}  // namespace bench
