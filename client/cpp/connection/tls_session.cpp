#include "cpp/connection/tls_session.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include <openssl/err.h>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "wire/tls_dialling.hpp"
#include "wire/tls_reason.hpp"

namespace ecsd::detail {
namespace {

/// Several records come with one system call.
constexpr std::size_t read_ahead_bytes = 128 * kibibyte;

bool must_wait(const SSL* ssl) {
    const int need = SSL_get_error(ssl, 0);
    return need == SSL_ERROR_WANT_READ || need == SSL_ERROR_WANT_WRITE;
}

Error broken_session(const SSL* ssl) {
    if (SSL_get_error(ssl, 0) == SSL_ERROR_ZERO_RETURN) {
        return closed_by_server();
    }
    return failure(ErrorCode::no_connection, "the connection to the server was lost: TLS: {}",
                   take_tls_reason());
}

}  // namespace

TlsSession::TlsSession(const TlsTrust& trust, std::string host, os::Descriptor descriptor)
    : ssl_(SSL_new(trust.context()), SSL_free), host_(std::move(host)), descriptor_(descriptor) {
    BIO* bio = ssl_ ? BIO_new(transport()) : nullptr;
    if (bio == nullptr) {
        throw std::bad_alloc();
    }
    BIO_set_data(bio, this);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl_.get(), bio, bio);
    SSL_set_connect_state(ssl_.get());
    SSL_set_mode(ssl_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_set_read_ahead(ssl_.get(), 1);
    SSL_set_default_read_buffer_len(ssl_.get(), read_ahead_bytes);

    if (const auto named = expect_tls_host(ssl_.get(), host_); !named) {
        write_error_ = named.error();
    }
}

TlsSession::~TlsSession() {
    if (SSL_is_init_finished(ssl_.get()) == 1 && !read_error_ && !write_error_ && !mid_record_) {
        SSL_shutdown(ssl_.get());
    }
    ERR_clear_error();
}

Result<std::optional<Socket::Until>> TlsSession::shake_hands() {
    if (write_error_) {
        return *write_error_;
    }
    ERR_clear_error();
    const int result = SSL_do_handshake(ssl_.get());
    if (result == 1) {
        return std::optional<Socket::Until>();
    }
    if (!must_wait(ssl_.get()) || read_error_ || write_error_) {
        read_error_ = handshake_error();
        return *read_error_;
    }
    return std::optional(SSL_want_read(ssl_.get()) ? Socket::Until::readable
                                                   : Socket::Until::readable_or_writable);
}

Error TlsSession::handshake_error() const {
    const auto reason = ERR_GET_REASON(ERR_peek_last_error());
    if (reason == SSL_R_CERTIFICATE_VERIFY_FAILED) {
        return certificate_error(SSL_get_verify_result(ssl_.get()), host_);
    }
    // An alert, or a version that is too old, comes from a server that does speak it.
    if (reason >= SSL_AD_REASON_OFFSET || reason == SSL_R_UNSUPPORTED_PROTOCOL) {
        return failure(ErrorCode::no_connection, "no TLS 1.2 or later could be agreed: {}",
                       take_tls_reason());
    }
    const auto& lost = read_error_ ? read_error_ : write_error_;
    return failure(ErrorCode::no_connection,
                   "the TLS handshake failed ({}); if the server listens there without TLS, leave "
                   "out tls:",
                   lost ? lost->message : take_tls_reason());
}

Result<std::size_t> TlsSession::read(std::span<std::byte> space, Socket::Waiting waiting) {
    std::size_t filled = 0;
    waiting_ = waiting;
    ERR_clear_error();
    while (!read_error_ && filled < space.size()) {
        std::size_t bytes = 0;
        starved_ = SSL_read_ex(ssl_.get(), &space[filled], space.size() - filled, &bytes) != 1;
        if (starved_ && !must_wait(ssl_.get())) {
            read_error_ = broken_session(ssl_.get());
        }
        filled += bytes;
        waiting_ = Socket::Waiting::never;
        if (!holds_input()) {
            break;
        }
    }
    if (filled == 0 && read_error_) {
        return *read_error_;
    }
    return filled;
}

bool TlsSession::holds_input() const {
    return read_error_ || (!starved_ && SSL_has_pending(ssl_.get()) == 1);
}

Result<std::size_t> TlsSession::write(std::span<const Bytes> pieces) {
    const Bytes record = gather(pieces);
    std::size_t bytes = 0;
    if (!write_error_ && !record.empty()) {
        ERR_clear_error();
        mid_record_ = SSL_write_ex(ssl_.get(), record.data(), record.size(), &bytes) != 1;
        if (mid_record_ && !must_wait(ssl_.get())) {
            write_error_ = broken_session(ssl_.get());
        }
    }
    if (write_error_) {
        return *write_error_;
    }
    return bytes;
}

Bytes TlsSession::gather(std::span<const Bytes> pieces) {
    if (pieces.size() == 1 || pieces.front().size() >= gathered_.size()) {
        return pieces.front();
    }
    std::span<std::byte> room = gathered_;
    for (auto piece = pieces.begin(); piece != pieces.end() && !room.empty(); ++piece) {
        const Bytes taken = piece->first(std::min(piece->size(), room.size()));
        std::ranges::copy(taken, room.begin());
        room = room.subspan(taken.size());
    }
    return Bytes(gathered_).first(gathered_.size() - room.size());
}

// OpenSSL's own transport for sockets would raise SIGPIPE.
const BIO_METHOD* TlsSession::transport() {
    static const BIO_METHOD* const method = [] {
        BIO_METHOD* made = BIO_meth_new(BIO_TYPE_SOURCE_SINK | BIO_get_new_index(), "ecsd");
        if (made == nullptr) {
            throw std::bad_alloc();
        }
        BIO_meth_set_read(made, receive);
        BIO_meth_set_write(made, send);
        BIO_meth_set_ctrl(made, [](BIO* /*bio*/, int command, long /*number*/, void* /*data*/) {
            return command == BIO_CTRL_FLUSH ? 1L : 0L;
        });
        return made;
    }();
    return method;
}

int TlsSession::receive(BIO* bio, char* data, int size) {
    auto& session = *static_cast<TlsSession*>(BIO_get_data(bio));
    const auto space = std::as_writable_bytes(std::span(data, size));
    const auto bytes = read_socket(session.descriptor_, space, session.waiting_);
    BIO_clear_retry_flags(bio);
    if (!bytes) {
        session.read_error_ = bytes.error();
    } else if (*bytes > 0) {
        return static_cast<int>(*bytes);
    }
    BIO_set_retry_read(bio);
    return -1;
}

int TlsSession::send(BIO* bio, const char* data, int size) {
    auto& session = *static_cast<TlsSession*>(BIO_get_data(bio));
    const Bytes record = std::as_bytes(std::span(data, size));
    const auto bytes = write_socket(session.descriptor_, {&record, 1});
    BIO_clear_retry_flags(bio);
    if (!bytes) {
        session.write_error_ = bytes.error();
    } else if (*bytes > 0) {
        return static_cast<int>(*bytes);
    }
    BIO_set_retry_write(bio);
    return -1;
}

}  // namespace ecsd::detail
