#include "cpp/connection/socket.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "cpp/connection/tls_session.hpp"

namespace ecsd::detail {

Result<Socket> Socket::connect(const Destination& destination, const TlsTrust& trust,
                               Deadline deadline) {
    const Address& address = destination.address;
    const auto unreached = [&](const Error& error) {
        return failure(error.code, "cannot connect to {}: {}", to_string(address), error.message);
    };
    auto descriptor = dial_socket(address, deadline);
    if (!descriptor) {
        return unreached(descriptor.error());
    }
    Socket socket(std::move(*descriptor));
    if (address.path.empty()) {
        os::set_option(socket.descriptor_.number(), IPPROTO_TCP, TCP_NODELAY, 1);
    }
    const auto safe = address.tls ? socket.secure(destination.tls_name, trust, deadline)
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
    constexpr std::chrono::seconds longest_silence{32'767};
    const auto pause = std::chrono::floor<std::chrono::seconds>(timeout) / (1 + probes);
    os::keep_alive(descriptor_.number(),
                   std::clamp(pause, std::chrono::seconds(1), longest_silence), probes);
}

Socket::Socket(SocketDescriptor descriptor) : descriptor_(std::move(descriptor)) {}
Socket::Socket(Socket&& other) noexcept = default;
Socket::~Socket() = default;

Result<std::size_t> Socket::read(std::span<std::byte> space, Waiting waiting) {
    return tls_ ? tls_->read(space, waiting) : read_socket(descriptor_.number(), space, waiting);
}

Result<std::size_t> Socket::write(std::span<const Bytes> pieces) {
    return tls_ ? tls_->write(pieces) : write_socket(descriptor_.number(), pieces);
}

Result<bool> Socket::wait(Until until, Deadline deadline) {
    if (tls_ && tls_->holds_input()) {
        return true;
    }
    return descriptor_.wait(until, deadline);
}

}  // namespace ecsd::detail
