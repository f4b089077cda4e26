#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <asio/generic/stream_protocol.hpp>

#include "session.hpp"

namespace ecsd::net {

using Socket = asio::generic::stream_protocol::socket;

/// Moves bytes between a socket and its session. It keeps itself alive until it closes.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    /// `after_turn` is called after everything that the connection does.
    Connection(Socket socket, Service& service, std::string address, std::string host,
               const std::function<void()>& after_turn);

    void start();

    /// Gives the session a turn, once the other connections have had theirs.
    void schedule();

    void end(const Error& reason);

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

    /// No operation need be pending while the session waits for the disk.
    std::shared_ptr<Connection> self_;
    Socket socket_;
    Service& service_;
    const std::function<void()>& after_turn_;
    Session session_;
    bool is_reading_ = false;
    bool is_writing_ = false;
    bool is_scheduled_ = false;
    bool input_ended_ = false;
    std::optional<Instant> output_ended_;
};

}  // namespace ecsd::net
