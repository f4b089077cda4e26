#include "cpp/connection/socket.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "base/failure.hpp"
#include "cpp/connection/tls_session.hpp"

namespace ecsd::detail {
namespace {

constexpr std::size_t max_pieces_per_write = 64;

constexpr timeval brief_wait{.tv_usec = 10'000};

/// What a call that sends or receives has returned.
Result<std::size_t> moved(ssize_t bytes) {
    if (bytes >= 0) {
        return static_cast<std::size_t>(bytes);
    }
    if (errno == EAGAIN || errno == EINTR) {
        return std::size_t{0};
    }
    return lost_connection({errno, std::generic_category()});
}

}  // namespace

Error lost_connection(std::error_code cause) {
    if (!cause) {
        return failure(ErrorCode::no_connection, "the server closed the connection");
    }
    return failure(ErrorCode::no_connection, "the connection to the server was lost: {}",
                   cause.message());
}

Result<Socket> Socket::connect(const Address& address, const TlsTrust& trust, Deadline deadline) {
    const auto unreached = [&](const Error& error) {
        return failure(error.code, "cannot connect to {}: {}", to_string(address), error.message);
    };
    auto descriptor = dial_socket(address, deadline);
    if (!descriptor) {
        return unreached(descriptor.error());
    }
    Socket socket(std::move(*descriptor));
    const int number = socket.descriptor_.number();
    // Each call's flags say whether the system may wait.
    ::setsockopt(number, SOL_SOCKET, SO_RCVTIMEO, &brief_wait, sizeof brief_wait);
    if (address.path.empty()) {
        const int on = 1;
        ::setsockopt(number, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
    const auto safe = address.tls ? socket.secure(address.host, trust, deadline)
                                  : socket.check_clear(address, trust);
    if (!safe) {
        return unreached(safe.error());
    }
    return socket;
}

// A host name can lead anywhere, and somewhere else each time, so this asks the socket.
Result<void> Socket::check_clear(const Address& address, const TlsTrust& trust) const {
    if (!trust.is_expected()) {
        return {};
    }
    const auto is_local = descriptor_.has_local_peer();
    ECSD_TRY(is_local);
    if (!*is_local) {
        return failure(ErrorCode::invalid_argument,
                       "ECSD_TLS_CA is set, but this address is beyond loopback and has no TLS, so "
                       "nothing was sent; write tls:{}, or unset ECSD_TLS_CA to talk in clear",
                       to_string(address));
    }
    return {};
}

Result<void> Socket::secure(const std::string& host, const TlsTrust& trust, Deadline deadline) {
    auto session = std::make_unique<TlsSession>(trust, host, descriptor_.number());
    while (true) {
        const auto need = session->shake_hands();
        ECSD_TRY(need);
        if (!*need) {
            tls_ = std::move(session);
            return {};
        }
        const auto ready = wait(**need, deadline);
        ECSD_TRY(ready);
        if (!*ready || deadline.passed()) {
            return failure(ErrorCode::timed_out, "the TLS handshake was not finished in time");
        }
    }
}

// On a Unix socket these fail, or do nothing.
void Socket::keep_alive(std::chrono::milliseconds timeout) {
    constexpr int probes = 3;
    // The most that Linux takes.
    constexpr std::int64_t longest_pause_s = 32'767;
    const auto pause_s = static_cast<int>(std::clamp<std::int64_t>(
        std::chrono::floor<std::chrono::seconds>(timeout).count() / (1 + probes), 1,
        longest_pause_s));
    const auto set = [this](int level, int option, int value) {
        ::setsockopt(descriptor_.number(), level, option, &value, sizeof value);
    };
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, pause_s);
    set(IPPROTO_TCP, TCP_KEEPINTVL, pause_s);
    set(IPPROTO_TCP, TCP_KEEPCNT, probes);
}

Socket::Socket(SocketDescriptor descriptor) : descriptor_(std::move(descriptor)) {}
Socket::Socket(Socket&& other) noexcept = default;
Socket::~Socket() = default;

Result<std::size_t> Socket::read(std::span<std::byte> space, Waiting waiting) {
    if (tls_) {
        return tls_->read(space, waiting);
    }
    const auto bytes = ::recv(descriptor_.number(), space.data(), space.size(),
                              waiting == Waiting::briefly ? 0 : MSG_DONTWAIT);
    return bytes == 0 && !space.empty() ? lost_connection({}) : moved(bytes);
}

Result<std::size_t> Socket::write(std::span<const Bytes> pieces) {
    if (tls_) {
        return tls_->write(pieces);
    }
    constexpr int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    if (pieces.size() == 1) {
        return moved(::send(descriptor_.number(), pieces[0].data(), pieces[0].size(), flags));
    }
    std::array<iovec, max_pieces_per_write> parts;
    const auto count = std::min(pieces.size(), parts.size());
    for (std::size_t i = 0; i < count; ++i) {
        parts[i] = {const_cast<std::byte*>(pieces[i].data()), pieces[i].size()};
    }
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = count};
    return moved(::sendmsg(descriptor_.number(), &message, flags));
}

Result<bool> Socket::wait(Until until, Deadline deadline) {
    if (tls_ && tls_->holds_input()) {
        return true;
    }
    return descriptor_.wait(until == Until::readable ? POLLIN : POLLIN | POLLOUT, deadline);
}

}  // namespace ecsd::detail
