#include "net/sockets/connection.hpp"

#include <array>
#include <utility>

#include <asio/post.hpp>
#include <sys/ioctl.h>

#include "base/failure.hpp"
#include "net/sockets/socket_probe.hpp"

namespace ecsd::net {
namespace {

/// The most that Asio passes to one system call.
constexpr std::size_t max_buffers_per_write = 64;

/// The socket nearly always takes this much at once.
constexpr std::size_t most_small_bytes = 64 * kibibyte;

/// Input after the end of a session goes here, and is never looked at.
std::array<std::byte, 64 * kibibyte> discarded;

/// Whether the client's host has yet to acknowledge some output. A Unix socket delivers at once.
bool is_delivering(Socket& socket) {
    asio::error_code gone;
    int bytes = 0;
    return socket.local_endpoint(gone).protocol().family() != AF_UNIX &&
           ioctl(socket.native_handle(), TIOCOUTQ, &bytes) == 0 && bytes > 0;
}

WriteBuffers ready_bytes(const Outbox& outbox) {
    WriteBuffers buffers;
    outbox.peek(max_buffers_per_write, [&](std::span<const std::byte> bytes) {
        buffers.emplace_back(bytes.data(), bytes.size());
    });
    return buffers;
}

}  // namespace

Connection::Connection(std::unique_ptr<Stream> stream, Service& service, Lobby& lobby,
                       std::string address, std::string host,
                       const std::function<void()>& after_turn)
    : stream_(std::move(stream)),
      socket_(stream_->socket()),
      service_(service),
      lobby_(&lobby),
      after_turn_(after_turn),
      session_(
          service, std::move(address), std::move(host), [this] { schedule(); },
          probe_socket(socket_.native_handle())) {}

void Connection::start() {
    self_ = shared_from_this();
    asio::error_code gone;
    socket_.non_blocking(true, gone);
    advance([&] {
        lobby_->enter(session_.peer(), [this] {
            turn_out(failure(ErrorCode::limit_exceeded,
                             "too many connections are waiting to be admitted, and this one has "
                             "waited longest"));
        });
        stream_->open(self_);
    });
}

void Connection::opened(const Result<void>& outcome) {
    advance([&] {
        if (!outcome) {
            session_.end(outcome.error());
        }
    });
}

void Connection::turn_out(const Error& reason) {
    const auto self = shared_from_this();
    end(reason);
    close();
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
    is_reading_ = true;
    if (discards) {
        socket_.async_read_some(
            asio::buffer(discarded),
            [this, self = shared_from_this()](asio::error_code error, std::size_t count) {
                received(error, count);
            });
    } else {
        const auto space = session_.input_space();
        stream_->read_some(asio::buffer(space.data(), space.size()), shared_from_this());
    }
}

void Connection::received(asio::error_code error, std::size_t count) {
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
}

void Connection::input_stopped(const Result<void>& outcome) {
    is_reading_ = false;
    advance([&] { outcome ? session_.input_ended() : session_.end(outcome.error()); });
}

void Connection::write() {
    if (!is_writing_ && !output_ended_) {
        write_small();
    }
    if (is_writing_ || output_ended_) {
        return;
    }
    if (session_.outbox().has_ready()) {
        is_writing_ = true;
        stream_->write_some(ready_bytes(session_.outbox()), shared_from_this());
    } else if (session_.outbox().empty() && session_.is_ending()) {
        is_writing_ = stream_->finish(shared_from_this());
        if (!is_writing_) {
            end_output();
        }
    }
}

void Connection::sent(asio::error_code error, std::size_t count) {
    is_writing_ = false;
    advance([&] {
        if (error) {
            close();
        } else {
            session_.sent(count);
        }
    });
}

void Connection::finished() {
    is_writing_ = false;
    advance([this] { end_output(); });
}

// A reply that wakes its client costs much more than one that finds it awake. So while several
// connections are busy, theirs wait for the end of the round, and then go one after the other.
void Connection::write_small() {
    const Outbox& outbox = session_.outbox();
    if (!stream_->can_write_at_once() || !outbox.has_ready() ||
        outbox.memory_bytes() > most_small_bytes) {
        return;
    }
    const auto connection = session_.peer().connection;
    if (std::exchange(service_.last_writer, connection) == connection || session_.is_ending()) {
        // The ordinary write takes what is left, or meets the error again.
        if (const auto count = stream_->write_at_once(ready_bytes(outbox)); count > 0) {
            session_.sent(count);
        }
        return;
    }
    is_writing_ = true;
    asio::post(socket_.get_executor(), [this, self = shared_from_this()] {
        is_writing_ = false;
        advance([this] { service_.last_writer = session_.peer().connection; });
    });
}

void Connection::end_output() {
    asio::error_code already_gone;
    socket_.shutdown(Socket::shutdown_send, already_gone);
    output_ended_ = service_.now();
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
    if (lobby_ != nullptr) {
        std::exchange(lobby_, nullptr)->leave(session_.peer());
    }
    self_.reset();
}

}  // namespace ecsd::net
