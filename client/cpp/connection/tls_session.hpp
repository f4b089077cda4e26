#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <openssl/ssl.h>

#include "cpp/connection/socket.hpp"
#include "cpp/connection/tls_trust.hpp"

namespace ecsd::detail {

/// TLS over a connected socket, which it does not own. It never waits, but as `read` is told to.
class TlsSession {
public:
    /// `host` is the name or IP address that the certificate must be for.
    TlsSession(const TlsTrust& trust, std::string host, os::Descriptor descriptor);
    TlsSession(const TlsSession&) = delete;
    TlsSession& operator=(const TlsSession&) = delete;
    ~TlsSession();

    /// What the handshake waits for, or nothing once the server has been verified. Only then may
    /// the rest be used.
    Result<std::optional<Socket::Until>> shake_hands();

    // As a socket's. A write that gave 0 must be repeated with the same pieces.
    Result<std::size_t> read(std::span<std::byte> space, Socket::Waiting waiting);
    Result<std::size_t> write(std::span<const Bytes> pieces);

    /// Whether `read` may have news that `poll` on the socket would not show.
    bool holds_input() const;

private:
    static const BIO_METHOD* transport();
    static int receive(BIO* bio, char* data, int size);
    static int send(BIO* bio, const char* data, int size);

    /// The next record's worth.
    Bytes gather(std::span<const Bytes> pieces);
    Error handshake_error() const;

    std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
    std::string host_;
    os::Descriptor descriptor_;
    Socket::Waiting waiting_ = Socket::Waiting::never;
    /// OpenSSL is told only to try again, so that what has arrived can be read after a failed
    /// write.
    std::optional<Error> read_error_;
    std::optional<Error> write_error_;
    /// What OpenSSL holds is less than a record.
    bool starved_ = false;
    bool mid_record_ = false;
    std::array<std::byte, SSL3_RT_MAX_PLAIN_LENGTH> gathered_{};
};

}  // namespace ecsd::detail
