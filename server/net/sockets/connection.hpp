#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include "net/session.hpp"
#include "net/sockets/lobby.hpp"
#include "net/streams/stream.hpp"

namespace ecsd::net {

/// Moves bytes between a stream and its session. It keeps itself alive until it closes.
class Connection final : public StreamUser, public std::enable_shared_from_this<Connection> {
public:
    /// `after_turn` is called after everything that the connection does. It stays in `lobby`
    /// until it is admitted or closed.
    Connection(std::unique_ptr<Stream> stream, Service& service, Lobby& lobby, std::string address,
               std::string host, const std::function<void()>& after_turn);

    void start();

    /// Gives the session a turn, once the other connections have had theirs.
    void schedule();

    void end(const Error& reason);
    /// Says why, if the socket takes that at once, and closes.
    void turn_out(const Error& reason);

    /// Enforces time-outs. Once its last byte has arrived, a connection waits `linger` for the
    /// client to close: input after closing would reset it, and could destroy the last messages.
    void check_progress(std::chrono::milliseconds linger);

    /// The caller must hold a reference.
    void close() noexcept;

private:
    /// Runs `step`, then starts whatever comes next. Running out of memory closes the connection.
    template <class Step>
    void advance(Step step);

    void read();
    void write();
    void write_small();
    void end_output();

    void opened(const Result<void>& outcome) override;
    void received(asio::error_code error, std::size_t count) override;
    void input_stopped(const Result<void>& outcome) override;
    void sent(asio::error_code error, std::size_t count) override;
    void finished() override;

    /// No operation need be pending while the session waits for the disk.
    std::shared_ptr<Connection> self_;
    std::unique_ptr<Stream> stream_;
    Socket& socket_;
    Service& service_;
    /// Null once it has left.
    Lobby* lobby_;
    const std::function<void()>& after_turn_;
    Session session_;
    bool is_reading_ = false;
    bool is_writing_ = false;
    bool is_scheduled_ = false;
    bool input_ended_ = false;
    std::optional<Instant> output_ended_;
};

template <class Step>
void Connection::advance(Step step) {
    if (!socket_.is_open()) {
        return;
    }
    try {
        step();
        if (lobby_ != nullptr && session_.is_admitted()) {
            std::exchange(lobby_, nullptr)->leave(session_.peer());
            stream_->admit();
        }
        if (!stream_->is_open()) {
            if (session_.is_ending()) {
                close();
            }
        } else if (socket_.is_open()) {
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

}  // namespace ecsd::net
