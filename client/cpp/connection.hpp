#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <ecsd/options.hpp>

#include "component_cache.hpp"
#include "frame_stream.hpp"
#include "log_backlog.hpp"
#include "reply_decoder.hpp"
#include "request_frame.hpp"

namespace ecsd::detail {

/// Matches replies to requests, for a client and for its batches and tickets.
///
/// Any error of the stream or the protocol closes it for good and fails every request in flight,
/// so a late reply can never be taken for a later request's.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    static Result<std::shared_ptr<Connection>> open(const Options& options);

    /// Use `open`, which also greets the server.
    Connection(Socket socket, const Options& options);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() = default;

    const ServerInfo& server() const { return server_; }
    WorldPosition position() const { return position_; }
    FrameMemory* memory() const { return memory_.get(); }
    ComponentCache& components() { return components_; }
    bool has_feature(std::string_view feature) const;

    /// For requests that have none of their own.
    const std::string& note() const { return note_; }
    void set_note(std::string_view text) { note_ = text; }

    std::uint64_t reconnections() const { return reconnections_; }
    bool is_open() const { return !closed_by_; }
    /// Whether a request has been begun and its last frame not yet sent.
    bool is_mid_request() const { return mid_request_; }

    /// Starts a request, whose frames must be sent before another begins. `reply` is filled in,
    /// or failed, by whichever call happens to read it.
    Result<void> begin(std::shared_ptr<ReplyDecoder> reply);
    Result<void> send(RequestFrame frame);

    /// Reads until `done`, which must come true if every request in flight fails.
    void read_until(const std::function<bool()>& done);

    /// Reads what has arrived, without waiting.
    void read_available();

    Result<LogLines> next_log_lines(std::chrono::milliseconds timeout);

    void close(const Error& reason);

private:
    struct InFlight {
        std::uint64_t number;
        std::shared_ptr<ReplyDecoder> reply;
    };

    Result<void> greet(const Options& options);
    Result<void> check_open() const;

    /// Runs an operation on the stream, and closes the connection if it fails or throws.
    template <class Operation>
    Result<void> guarded(const Operation& operation);

    Result<void> receive(Frame frame);
    Result<void> receive_welcome(const wire::Message& message);
    Result<void> receive_reply(Frame frame);
    void learn_from(const ReplyDecoder& reply);

    std::shared_ptr<FrameMemory> memory_ = std::make_shared<FrameMemory>();
    FrameStream stream_;
    std::chrono::milliseconds timeout_;
    std::uint64_t max_reply_bytes_;
    ServerInfo server_;
    WorldPosition position_;
    ComponentCache components_;
    LogBacklog log_;
    std::string note_;
    std::deque<InFlight> in_flight_;
    std::uint64_t last_number_ = 0;
    std::uint64_t reconnections_ = 0;
    bool welcomed_ = false;
    bool refused_ = false;
    bool mid_request_ = false;
    std::optional<Error> closed_by_;
};

}  // namespace ecsd::detail
