#include "net/streams/tls_stream.hpp"

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <utility>

#include <asio/ssl/stream.hpp>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "net/greeting.hpp"
#include "net/streams/plain_stream.hpp"

namespace ecsd::net {
namespace {

/// What a client may send to shake hands.
constexpr std::size_t max_handshake_bytes = 8 * kibibyte;

/// A socket from which only so much may be read.
struct RationedSocket {
    using executor_type = Socket::executor_type;
    using lowest_layer_type = Socket::lowest_layer_type;

    executor_type get_executor() { return socket.get_executor(); }
    lowest_layer_type& lowest_layer() { return socket.lowest_layer(); }

    template <class Handler>
    void async_read_some(asio::mutable_buffer buffer, Handler handler) {
        socket.async_read_some(asio::buffer(buffer, ration_bytes),
                               [this, handler = std::move(handler)](asio::error_code error,
                                                                    std::size_t count) mutable {
                                   if (ration_bytes == 0) {
                                       error = asio::error::message_size;
                                   }
                                   ration_bytes -= count;
                                   handler(error, count);
                               });
    }

    template <class Buffers, class Handler>
    void async_write_some(const Buffers& buffers, Handler&& handler) {
        socket.async_write_some(buffers, std::forward<Handler>(handler));
    }

    Socket& socket;
    std::size_t ration_bytes = max_handshake_bytes;
};

SSL* new_tls_state(const TlsIdentity& identity) {
    SSL* const state = SSL_new(identity.context());
    if (state == nullptr) {
        throw std::bad_alloc();
    }
    return state;
}

/// Takes a step of the handshake. If memory runs out, that ends this connection alone.
template <class Step>
void within_memory(StreamUser& user, Step step) {
    try {
        step();
    } catch (const std::bad_alloc&) {
        user.received(asio::error::no_memory, 0);
    }
}

Result<void> handshake_outcome(asio::error_code error) {
    if (error == asio::error::message_size) {
        return failure(ErrorCode::limit_exceeded, "its TLS handshake is over {}",
                       byte_size(max_handshake_bytes));
    }
    if (error) {
        return failure(ErrorCode::malformed, "its TLS handshake failed: {}", error.message());
    }
    return {};
}

class TlsStream final : public Stream {
public:
    TlsStream(Socket socket, TlsIdentity identity)
        : plain_(std::move(socket)), identity_(std::move(identity)) {}

    Socket& socket() noexcept override { return plain_.socket(); }

    // TLS takes tens of kilobytes, which a connection does not get before it has asked for them.
    void open(const User& user) override {
        socket().async_receive(asio::buffer(&first_byte_, 1), Socket::message_peek,
                               [this, user](asio::error_code error, std::size_t /*count*/) {
                                   if (error) {
                                       user->received(error, 0);
                                   } else {
                                       within_memory(*user, [&] { shake_hands(user); });
                                   }
                               });
    }

    bool is_open() const noexcept override { return is_open_; }

    void read_some(asio::mutable_buffer buffer, User user) override {
        if (!tls_) {
            plain_.read_some(buffer, std::move(user));
            return;
        }
        tls_->async_read_some(
            buffer, [this, user = std::move(user)](asio::error_code error, std::size_t count) {
                // Finishing fails a read, so only the socket can then tell when the input ends.
                user->received(is_finishing_ ? asio::error_code{} : error, count);
            });
    }

    void write_some(const WriteBuffers& buffers, User user) override {
        if (!tls_) {
            plain_.write_some(buffers, std::move(user));
            return;
        }
        tls_->async_write_some(buffers,
                               [user = std::move(user)](asio::error_code error, std::size_t count) {
                                   user->sent(error, count);
                               });
    }

    bool finish(const User& user) override {
        if (!tls_) {
            return false;
        }
        is_finishing_ = true;
        // Or it would go on to read the client's answer, which may never come.
        SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
        tls_->async_shutdown([user](asio::error_code /*gone*/) { user->finished(); });
        return true;
    }

private:
    void shake_hands(const User& user) {
        if (!opens_tls(first_byte_)) {
            const Result<void> refusal = failure(
                ErrorCode::malformed, "this port speaks only TLS; connect to tls:HOST:PORT");
            is_open_ = true;
            user->opened(refusal);
            return;
        }
        tls_.emplace(rationed_, new_tls_state(identity_));
        tls_->async_handshake(asio::ssl::stream_base::server, [this, user](asio::error_code error) {
            rationed_.ration_bytes = SIZE_MAX;
            is_open_ = !error;
            within_memory(*user, [&] { user->opened(handshake_outcome(error)); });
        });
    }

    PlainStream plain_;
    TlsIdentity identity_;
    RationedSocket rationed_{plain_.socket()};
    /// Empty for a client that does not speak TLS.
    std::optional<asio::ssl::stream<RationedSocket&>> tls_;
    std::byte first_byte_{};
    bool is_open_ = false;
    bool is_finishing_ = false;
};

}  // namespace

std::unique_ptr<Stream> make_tls_stream(Socket socket, const TlsIdentity& identity) {
    return std::make_unique<TlsStream>(std::move(socket), identity);
}

}  // namespace ecsd::net
