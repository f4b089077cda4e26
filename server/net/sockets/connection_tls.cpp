// The parts of Connection that begin and end TLS.

#include "base/failure.hpp"
#include "base/text.hpp"
#include "net/greeting.hpp"
#include "net/sockets/connection.hpp"

namespace ecsd::net {

// TLS takes tens of kilobytes, which a connection does not get before it has asked for them.
void Connection::await_tls(const TlsIdentity& identity) {
    is_shaking_hands_ = true;
    socket_.async_receive(
        asio::buffer(&first_byte_, 1), Socket::message_peek,
        [this, self = shared_from_this(), identity](asio::error_code error, std::size_t /*count*/) {
            advance([&] {
                if (error) {
                    close();
                } else if (opens_tls(first_byte_)) {
                    shake_hands(identity);
                } else {
                    is_shaking_hands_ = false;
                    session_.end(failure(ErrorCode::malformed,
                                         "this port speaks only TLS; connect to tls:HOST:PORT"));
                }
            });
        });
}

void Connection::shake_hands(const TlsIdentity& identity) {
    tls_ = std::make_unique<TlsStream>(socket_, identity);
    tls_->shake_hands([this, self = shared_from_this()](asio::error_code error, std::size_t) {
        advance([&] {
            is_shaking_hands_ = static_cast<bool>(error);
            if (error == asio::error::message_size) {
                session_.end(failure(ErrorCode::limit_exceeded, "its TLS handshake is over {}",
                                     byte_size(TlsStream::max_handshake_bytes)));
            } else if (error) {
                session_.end(
                    failure(ErrorCode::malformed, "its TLS handshake failed: {}", error.message()));
            }
        });
    });
}

void Connection::finish_tls() {
    is_writing_ = true;
    tls_->finish([this, self = shared_from_this()](asio::error_code /*gone*/, std::size_t) {
        is_writing_ = false;
        advance([this] { end_output(); });
    });
}

}  // namespace ecsd::net
