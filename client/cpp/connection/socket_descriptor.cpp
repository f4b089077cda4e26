#include "cpp/connection/socket_descriptor.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>

#include "base/failure.hpp"

namespace ecsd::detail {
namespace {

Error dialling_error(os::Fault fault) {
    return {fault == os::Fault::timeout() ? ErrorCode::timed_out : ErrorCode::no_connection,
            fault.text()};
}

Result<void> await_connection(const SocketDescriptor& socket, Deadline deadline) {
    const auto ready = socket.wait(os::Until::readable_or_writable, deadline);
    ECSD_TRY(ready);
    if (!*ready) {
        return dialling_error(os::Fault::timeout());
    }
    int fault = 0;
    socklen_t size = sizeof fault;
    if (::getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, reinterpret_cast<char*>(&fault),
                     &size) != 0) {
        return dialling_error(os::Fault::last());
    }
    return fault == 0 ? Result<void>{} : dialling_error(os::Fault(fault));
}

Result<SocketDescriptor> dial_one(const sockaddr& peer, std::size_t size, Deadline deadline) {
    SocketDescriptor socket(os::open_socket(peer.sa_family));
    if (socket.number() == os::no_socket) {
        return dialling_error(os::Fault::last());
    }
    if (::connect(socket.number(), &peer, static_cast<socklen_t>(size)) != 0) {
        if (const auto fault = os::Fault::last(); !fault.means_still_connecting()) {
            return dialling_error(fault);
        }
        ECSD_TRY(await_connection(socket, deadline));
    }
    os::prepare_for_traffic(socket.number());
    return socket;
}

Result<SocketDescriptor> dial_path(const std::string& path, Deadline deadline) {
    sockaddr_un peer{.sun_family = AF_UNIX};
    // macOS has less room than an address may take.
    if (path.size() >= sizeof peer.sun_path) {
        return failure(ErrorCode::invalid_argument, "on this system a path has at most {} bytes",
                       sizeof peer.sun_path - 1);
    }
    path.copy(peer.sun_path, path.size());
    return dial_one(reinterpret_cast<const sockaddr&>(peer),
                    offsetof(sockaddr_un, sun_path) + path.size(), deadline);
}

Result<SocketDescriptor> dial_host(const Address& address, Deadline deadline) {
    const auto found = os::look_up(address.host, std::to_string(address.port),
                                   {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM});
    ECSD_TRY(found);
    addrinfo* first = *found;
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

/// What a call that sends or receives has returned.
Result<std::size_t> moved(std::ptrdiff_t bytes) {
    if (bytes >= 0) {
        return static_cast<std::size_t>(bytes);
    }
    const auto fault = os::Fault::last();
    if (fault.means_try_again()) {
        return std::size_t{0};
    }
    return failure(ErrorCode::no_connection, "the connection to the server was lost: {}",
                   fault.text());
}

}  // namespace

Error closed_by_server() {
    return failure(ErrorCode::no_connection, "the server closed the connection");
}

SocketDescriptor::~SocketDescriptor() {
    if (number_ != os::no_socket) {
        os::close_socket(number_);
    }
}

Result<bool> SocketDescriptor::wait(os::Until until, Deadline deadline) const {
    do {
        const auto timeout_ms =
            std::min<std::int64_t>(deadline.left().count(), std::numeric_limits<int>::max());
        const int ready = os::wait(number_, until, static_cast<int>(timeout_ms));
        if (ready > 0) {
            return true;
        }
        if (const auto fault = os::Fault::last(); ready < 0 && !fault.means_try_again()) {
            return failure(ErrorCode::no_connection, "cannot wait for the server: {}",
                           fault.text());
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
        return dialling_error(os::Fault::last());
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

Result<std::size_t> read_socket(os::Descriptor socket, std::span<std::byte> space,
                                os::Waiting waiting) {
    const auto bytes = os::receive(socket, space, waiting);
    return bytes == 0 && !space.empty() ? closed_by_server() : moved(bytes);
}

Result<std::size_t> write_socket(os::Descriptor socket, std::span<const Bytes> pieces) {
    return moved(os::send(socket, pieces));
}

}  // namespace ecsd::detail
