#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include <asio/generic/stream_protocol.hpp>

#include <ecsd/small_list.hpp>

#include "base/protocol_limits.hpp"
#include "net/sockets/tls_identity.hpp"

namespace ecsd::net {

using Socket = asio::generic::stream_protocol::socket;
using WriteBuffers = SmallList<asio::const_buffer, 4>;

/// The server's end of TLS over a socket. It must outlive its operations, and the socket must
/// outlive it. After the handshake, one read and one write may be pending.
class TlsStream {
public:
    /// What a client may send to shake hands. More fails with `message_size`.
    static constexpr std::size_t max_handshake_bytes = 8 * kibibyte;

    using Done = std::function<void(asio::error_code error, std::size_t count)>;

    TlsStream(Socket& socket, const TlsIdentity& identity);
    ~TlsStream();

    void shake_hands(Done done);
    void read_some(asio::mutable_buffer buffer, Done done);
    void write_some(const WriteBuffers& buffers, Done done);

    /// A write that tells the client that no more will come. Reads then fail.
    void finish(Done done);

private:
    struct Layers;

    std::unique_ptr<Layers> layers_;
};

}  // namespace ecsd::net
