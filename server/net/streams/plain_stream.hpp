#pragma once

#include <cstddef>
#include <utility>

#include "net/streams/stream.hpp"

namespace ecsd::net {

/// The socket as it is: reads go straight into the buffer, and a write is one gathering call.
class PlainStream final : public Stream {
public:
    explicit PlainStream(Socket socket) : socket_(std::move(socket)) {}

    Socket& socket() noexcept override { return socket_; }

    void read_some(asio::mutable_buffer buffer, User user) override {
        socket_.async_read_some(
            buffer, [user = std::move(user)](asio::error_code error, std::size_t count) {
                user->received(error, count);
            });
    }

    void write_some(const WriteBuffers& buffers, User user) override {
        socket_.async_write_some(
            buffers, [user = std::move(user)](asio::error_code error, std::size_t count) {
                user->sent(error, count);
            });
    }

    bool can_write_at_once() const noexcept override { return true; }

    std::size_t write_at_once(const WriteBuffers& buffers) override {
        asio::error_code met_again_by_next_write;
        // The system call for one piece is cheaper.
        return buffers.size() == 1 ? socket_.write_some(buffers.front(), met_again_by_next_write)
                                   : socket_.write_some(buffers, met_again_by_next_write);
    }

private:
    Socket socket_;
};

}  // namespace ecsd::net
