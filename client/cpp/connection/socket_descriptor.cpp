#include "cpp/connection/socket_descriptor.hpp"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace ecsd::detail {
namespace {

Error dialling_error(int number) {
    return {number == ETIMEDOUT ? ErrorCode::timed_out : ErrorCode::no_connection,
            std::generic_category().message(number)};
}

Result<SocketDescriptor> dial_one(const sockaddr& peer, socklen_t size, Deadline deadline) {
    // A child process that kept the socket open would keep a staged request alive.
    SocketDescriptor socket(
        ::socket(peer.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (socket.number() < 0) {
        return dialling_error(errno);
    }
    int error = ::connect(socket.number(), &peer, size) == 0 ? 0 : errno;
    if (error == EINPROGRESS) {
        const auto ready = socket.wait(POLLOUT, deadline);
        ECSD_TRY(ready);
        error = ETIMEDOUT;
        socklen_t error_size = sizeof error;
        if (*ready &&
            ::getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, &error, &error_size) != 0) {
            error = errno;
        }
    }
    if (error != 0) {
        return dialling_error(error);
    }
    ::fcntl(socket.number(), F_SETFL, 0);
    return socket;
}

Result<SocketDescriptor> dial_path(const std::string& path, Deadline deadline) {
    sockaddr_un peer{.sun_family = AF_UNIX};
    path.copy(peer.sun_path, sizeof peer.sun_path - 1);
    const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size());
    return dial_one(reinterpret_cast<const sockaddr&>(peer), size, deadline);
}

Result<SocketDescriptor> dial_host(const Address& address, Deadline deadline) {
    const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    const auto port = std::to_string(address.port);
    if (const int code = ::getaddrinfo(address.host.c_str(), port.c_str(), &wanted, &first)) {
        return code == EAI_SYSTEM ? dialling_error(errno)
                                  : Error{ErrorCode::no_connection, ::gai_strerror(code)};
    }
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(first, ::freeaddrinfo);
    int left = 0;
    for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
        ++left;
    }
    for (const addrinfo* entry = first;; entry = entry->ai_next) {
        auto socket =
            dial_one(*entry->ai_addr, entry->ai_addrlen, Deadline(deadline.left() / left));
        if (socket || --left == 0) {
            return socket;
        }
    }
}

}  // namespace

SocketDescriptor::~SocketDescriptor() {
    if (number_ >= 0) {
        ::close(number_);
    }
}

Result<bool> SocketDescriptor::wait(short events, Deadline deadline) const {
    pollfd request{number_, events, 0};
    do {
        const auto timeout_ms =
            std::min<std::int64_t>(deadline.left().count(), std::numeric_limits<int>::max());
        const int ready = ::poll(&request, 1, static_cast<int>(timeout_ms));
        if (ready > 0) {
            return true;
        }
        if (ready < 0 && errno != EINTR) {
            return failure(ErrorCode::no_connection, "cannot wait for the server: {}",
                           std::generic_category().message(errno));
        }
    } while (!deadline.passed());
    return false;
}

Result<bool> SocketDescriptor::has_local_peer() const {
    union {
        sockaddr any;
        sockaddr_in version_4;
        sockaddr_in6 version_6;
    } peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(number_, &peer.any, &size) != 0) {
        return dialling_error(errno);
    }
    constexpr std::uint8_t loopback_network = 127;
    if (peer.any.sa_family == AF_INET6) {
        const in6_addr& host = peer.version_6.sin6_addr;
        return IN6_IS_ADDR_LOOPBACK(&host) ||
               (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == loopback_network);
    }
    return peer.any.sa_family == AF_UNIX ||
           (peer.any.sa_family == AF_INET &&
            ntohl(peer.version_4.sin_addr.s_addr) >> 24U == loopback_network);
}

Result<SocketDescriptor> dial_socket(const Address& address, Deadline deadline) {
    return address.path.empty() ? dial_host(address, deadline) : dial_path(address.path, deadline);
}

}  // namespace ecsd::detail
