#include "end_to_end/raw_client.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace ecsd::test {
namespace {

constexpr std::chrono::milliseconds patience = std::chrono::minutes(1);

template <class Address>
int connect_to(int family, const Address& address) {
    const int descriptor = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        const int error = errno;
        close(descriptor);
        throw std::system_error(error, std::generic_category(), "connect");
    }
    return descriptor;
}

int connect_to(const std::string& address) {
    if (address.starts_with("unix:")) {
        const auto place = address.substr(address.find(':') + 1);
        sockaddr_un local{.sun_family = AF_UNIX};
        place.copy(local.sun_path, sizeof local.sun_path - 1);
        return connect_to(AF_UNIX, local);
    }
    const auto port = address.substr(address.rfind(':') + 1);
    const sockaddr_in loopback{.sin_family = AF_INET,
                               .sin_port = htons(static_cast<std::uint16_t>(std::stoi(port))),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int descriptor = connect_to(AF_INET, loopback);
    const int on = 1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return descriptor;
}

void await(int descriptor, int events) {
    pollfd wanted{descriptor, static_cast<short>(events), 0};
    if (poll(&wanted, 1, static_cast<int>(patience.count())) <= 0) {
        throw std::runtime_error("the server does not answer");
    }
}

}  // namespace

RawClient::RawClient(const std::string& address) : socket_(connect_to(address)) {
    // For those who block on the descriptor.
    const timeval minute{.tv_sec = 60};
    for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO}) {
        setsockopt(socket_, SOL_SOCKET, direction, &minute, sizeof minute);
    }
}

RawClient::RawClient(const std::string& address, const std::string& name) : RawClient(address) {
    send(hello_frame({.name = name}));
    if (const auto answer = receive(); answer.kind != "Welcome") {
        throw std::runtime_error("not welcomed: " + answer.error);
    }
}

void RawClient::send(std::string_view bytes) {
    unsent_ += bytes;
    flush();
}

void RawClient::finish_sending() {
    finishes_ = true;
    flush();
}

void RawClient::close() {
    if (socket_ >= 0) {
        ::close(std::exchange(socket_, -1));
    }
}

void RawClient::flush() {
    if (!unsent_.empty()) {
        const auto count =
            ::send(socket_, unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count >= 0) {
            unsent_.erase(0, count);
        } else if (errno != EAGAIN) {
            unsent_.clear();  // The server has gone, and reading will show that.
        }
    }
    if (unsent_.empty() && std::exchange(finishes_, false)) {
        shutdown(socket_, SHUT_WR);
    }
}

bool RawClient::read_more() {
    await(socket_, unsent_.empty() ? POLLIN : POLLIN | POLLOUT);
    flush();
    std::array<char, 16 * kibibyte> buffer;
    const auto count = recv(socket_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count > 0) {
        decoder_.add({buffer.data(), static_cast<std::size_t>(count)});
    } else if (count < 0 && errno != EAGAIN) {
        throw std::system_error(errno, std::generic_category(), "recv");
    }
    return count != 0;
}

Message RawClient::receive() {
    do {
        if (auto message = decoder_.next()) {
            return std::move(*message);
        }
    } while (read_more());
    throw std::runtime_error("the server closed the connection");
}

Message RawClient::greet(const Hello& hello) {
    send(hello_frame(hello));
    return receive();
}

Message RawClient::call(const Commands& commands) {
    send(request_frame(++last_number_, commands));
    return receive();
}

std::string RawClient::rest() {
    while (read_more()) {
    }
    return decoder_.unread();
}

void RawClient::await_hang_up() const {
    await(socket_, POLLHUP);
}

void wait_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error("a condition never came to hold");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace ecsd::test
