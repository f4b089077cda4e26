#include "net/sockets/tls_stream.hpp"

#include <cstdint>
#include <new>
#include <utility>

#include <asio/ssl/stream.hpp>

namespace ecsd::net {
namespace {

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
    std::size_t ration_bytes = TlsStream::max_handshake_bytes;
};

SSL* new_tls_state(const TlsIdentity& identity) {
    SSL* const state = SSL_new(identity.context());
    if (state == nullptr) {
        throw std::bad_alloc();
    }
    return state;
}

}  // namespace

struct TlsStream::Layers {
    Layers(Socket& socket, const TlsIdentity& identity)
        : rationed{socket}, stream(rationed, new_tls_state(identity)) {}

    RationedSocket rationed;
    asio::ssl::stream<RationedSocket&> stream;
};

TlsStream::TlsStream(Socket& socket, const TlsIdentity& identity)
    : layers_(std::make_unique<Layers>(socket, identity)) {}

TlsStream::~TlsStream() = default;

void TlsStream::shake_hands(Done done) {
    layers_->stream.async_handshake(asio::ssl::stream_base::server,
                                    [this, done = std::move(done)](asio::error_code error) {
                                        layers_->rationed.ration_bytes = SIZE_MAX;
                                        done(error, 0);
                                    });
}

void TlsStream::read_some(asio::mutable_buffer buffer, Done done) {
    layers_->stream.async_read_some(buffer, std::move(done));
}

void TlsStream::write_some(const WriteBuffers& buffers, Done done) {
    layers_->stream.async_write_some(buffers, std::move(done));
}

void TlsStream::finish(Done done) {
    // Or it would go on to read the client's answer, which may never come.
    SSL_set_shutdown(layers_->stream.native_handle(), SSL_RECEIVED_SHUTDOWN);
    layers_->stream.async_shutdown(
        [done = std::move(done)](asio::error_code error) { done(error, 0); });
}

}  // namespace ecsd::net
