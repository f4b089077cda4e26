#include "connection.hpp"

#include <array>
#include <new>
#include <utility>

#include <asio/post.hpp>
#include <sys/ioctl.h>

#include <ecsd/small_list.hpp>

namespace ecsd::net {
namespace {

/// The most that Asio passes to one system call.
constexpr std::size_t max_buffers_per_write = 64;

/// Input after the end of a session goes here, and is never looked at.
std::array<std::byte, 64 * kibibyte> discarded;

/// Whether the client's host has yet to acknowledge some output. A Unix socket delivers at once.
bool is_delivering(Socket& socket) {
    asio::error_code gone;
    int bytes = 0;
    return socket.local_endpoint(gone).protocol().family() != AF_UNIX &&
           ioctl(socket.native_handle(), TIOCOUTQ, &bytes) == 0 && bytes > 0;
}

}  // namespace

Connection::Connection(Socket socket, Service& service, std::string address, std::string host,
                       const std::function<void()>& after_turn)
    : socket_(std::move(socket)),
      service_(service),
      after_turn_(after_turn),
      session_(service, std::move(address), std::move(host), [this] { schedule(); }) {}

template <class Step>
void Connection::advance(Step step) {
    if (!socket_.is_open()) {
        return;
    }
    try {
        step();
        if (socket_.is_open()) {
            write();
            read();
            if (session_.has_work()) {
                schedule();
            }
            session_.await_history();
        }
    } catch (const std::bad_alloc&) {
        close();
    }
    if (input_ended_ && output_ended_) {
        close();
    }
    after_turn_();
}

void Connection::start() {
    schedule();
    self_ = shared_from_this();
}

void Connection::schedule() {
    if (!std::exchange(is_scheduled_, true)) {
        asio::post(socket_.get_executor(), [this, self = shared_from_this()] {
            is_scheduled_ = false;
            advance([this] { session_.take_turn(); });
        });
    }
}

void Connection::read() {
    const bool discards = session_.is_ending();
    if (is_reading_ || input_ended_ || !(discards || session_.wants_input())) {
        return;
    }
    const auto space = discards ? std::span<std::byte>{discarded} : session_.input_space();
    is_reading_ = true;
    socket_.async_read_some(
        asio::buffer(space.data(), space.size()),
        [this, self = shared_from_this()](asio::error_code error, std::size_t count) {
            is_reading_ = false;
            advance([&] {
                if (error) {
                    input_ended_ = true;
                    session_.input_ended();
                } else if (!session_.is_ending()) {
                    session_.received(count);
                    session_.take_turn();
                }
            });
        });
}

void Connection::write() {
    if (is_writing_ || output_ended_) {
        return;
    }
    if (session_.outbox().empty()) {
        if (session_.is_ending()) {
            asio::error_code already_gone;
            socket_.shutdown(Socket::shutdown_send, already_gone);
            output_ended_ = service_.now();
        }
        return;
    }
    if (!session_.outbox().has_ready()) {
        return;
    }
    SmallList<asio::const_buffer, 4> buffers;
    session_.outbox().peek(max_buffers_per_write, [&](std::span<const std::byte> bytes) {
        buffers.emplace_back(bytes.data(), bytes.size());
    });
    is_writing_ = true;
    socket_.async_write_some(
        buffers, [this, self = shared_from_this()](asio::error_code error, std::size_t count) {
            is_writing_ = false;
            advance([&] {
                if (error) {
                    close();
                } else {
                    session_.sent(count);
                }
            });
        });
}

void Connection::end(const Error& reason) {
    advance([&] { session_.end(reason); });
}

void Connection::check_progress(std::chrono::milliseconds linger) {
    advance([&] {
        if (output_ended_ && is_delivering(socket_)) {
            output_ended_ = service_.now();
        }
        if (!session_.check_progress() ||
            (output_ended_ && service_.now() - *output_ended_ >= linger)) {
            close();
        }
    });
}

void Connection::close() noexcept {
    asio::error_code already_gone;
    socket_.close(already_gone);
    self_.reset();
}

}  // namespace ecsd::net
