#include "raw_socket.hpp"

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace bench {
namespace {

constexpr timeval longest_silence{.tv_sec = 30};

template <class Number>
Number checked(Number result, const char* call) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category(), call);
    }
    return result;
}

sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

template <class Value>
void set_option(int socket, int level, int name, const Value& value) {
    checked(::setsockopt(socket, level, name, &value, sizeof value), "setsockopt");
}

}  // namespace

RawSocket::Descriptor::Descriptor()
    : number(checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {}

RawSocket::Descriptor::~Descriptor() {
    ::close(number);
}

std::uint16_t free_port() {
    const RawSocket::Descriptor socket;
    auto address = loopback(0);
    socklen_t size = sizeof address;
    checked(::bind(socket.number, reinterpret_cast<sockaddr*>(&address), size), "bind");
    checked(::getsockname(socket.number, reinterpret_cast<sockaddr*>(&address), &size),
            "getsockname");
    return ntohs(address.sin_port);
}

RawSocket::RawSocket(std::uint16_t port) {
    const auto address = loopback(port);
    checked(::connect(socket_.number, reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "connect");
    set_option(socket_.number, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket_.number, SOL_SOCKET, SO_RCVTIMEO, longest_silence);
    set_option(socket_.number, SOL_SOCKET, SO_SNDTIMEO, longest_silence);
}

void RawSocket::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        bytes.remove_prefix(
            checked(::send(socket_.number, bytes.data(), bytes.size(), MSG_NOSIGNAL), "send"));
    }
}

std::size_t RawSocket::receive(std::span<char> space) const {
    const auto count = checked(::recv(socket_.number, space.data(), space.size(), 0), "recv");
    if (count == 0) {
        throw std::runtime_error("a server closed its connection");
    }
    return count;
}

}  // namespace bench
