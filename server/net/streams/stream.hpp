#pragma once

#include <cstddef>
#include <memory>

#include <asio/buffer.hpp>
#include <asio/error_code.hpp>
#include <asio/generic/stream_protocol.hpp>

#include <ecsd/result.hpp>
#include <ecsd/small_list.hpp>

namespace ecsd::net {

using Socket = asio::generic::stream_protocol::socket;
using WriteBuffers = SmallList<asio::const_buffer, 4>;

/// Is told when a stream's operation has ended, and never within the call that began it.
class StreamUser {
public:
    virtual ~StreamUser() = default;

    /// After an error the stream may be open all the same, so that the client can be told why.
    virtual void opened(const Result<void>& outcome) = 0;
    /// An error ends the input. It also stands in for `opened`, if there is nothing to report.
    virtual void received(asio::error_code error, std::size_t count) = 0;
    /// Stands in for `received` if the client has said that no more will come, or has broken the
    /// stream's own protocol. The socket may have more input, but the stream does not.
    virtual void input_stopped(const Result<void>& outcome) = 0;
    /// An error ends the connection. It may come of a write that the stream made for itself.
    virtual void sent(asio::error_code error, std::size_t count) = 0;
    virtual void finished() = 0;
};

/// Carries a session's bytes over a socket. One read and one write may be pending.
///
/// Each operation keeps its user alive, and the user must keep the stream alive. Unlike a
/// `std::function`, that allocates nothing. A stream may wrap another, and be its user.
class Stream {
public:
    using User = std::shared_ptr<StreamUser>;

    virtual ~Stream() = default;

    /// The one beneath all layers.
    virtual Socket& socket() noexcept = 0;

    /// Starts the handshake, if there is one. Nothing is read or written until `is_open`.
    virtual void open(const User& /*user*/) {}
    virtual bool is_open() const noexcept { return true; }
    /// The client has been admitted, so the limits on strangers no longer hold.
    virtual void admit() noexcept {}

    virtual void read_some(asio::mutable_buffer buffer, User user) = 0;
    virtual void write_some(const WriteBuffers& buffers, User user) = 0;

    virtual bool can_write_at_once() const noexcept { return false; }
    /// Writes what the socket takes without waiting, which after an error is nothing.
    virtual std::size_t write_at_once(const WriteBuffers& /*buffers*/) { return 0; }

    /// Starts a last write that says that no more will come. False if the stream has no such word,
    /// and then `finished` is not called. A pending read may end with no bytes and no error.
    virtual bool finish(const User& /*user*/) { return false; }
};

}  // namespace ecsd::net
