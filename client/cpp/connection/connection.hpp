#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <ecsd/options.hpp>

#include "cpp/connection/frame_stream.hpp"
#include "cpp/connection/greeting.hpp"
#include "cpp/connection/outage.hpp"
#include "cpp/connection/roster.hpp"
#include "cpp/connection/unanswered.hpp"
#include "cpp/layouts/component_cache.hpp"
#include "cpp/log_backlog.hpp"
#include "cpp/replies/reply_decoder.hpp"
#include "cpp/requests/request_frame.hpp"
#include "cpp/watches/watch_set.hpp"

namespace ecsd::detail {

/// What a connection needs to carry a search of history.
struct SearchLink {
    SearchEncoder encode;
    /// Takes each `Events` message, verified, from within `open_search` onwards. An error closes
    /// the connection.
    FrameStream::Receiver receive;
};

/// Matches replies to requests, for a client and for its batches and tickets.
///
/// It outlives its socket: whichever call finds that lost reconnects, and sends the unanswered
/// requests again. Any other error of the stream or the protocol closes it for good and fails every
/// request in flight, so a late reply can never be taken for a later request's.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    /// The frames that are kept to be sent again. At this limit a request waits for the replies to
    /// earlier ones, so only one that is larger by itself goes without.
    static constexpr std::size_t max_kept_bytes = 64 * mebibyte;

    static Result<std::shared_ptr<Connection>> open(const Options& options, Haste haste = {});

    /// Another connection to the same world, as it was at a moment.
    Result<std::shared_ptr<Connection>> open_at(std::string_view moment) const;
    /// Another, which `read_some` reads a search's events from. It never reconnects.
    Result<std::shared_ptr<Connection>> open_search(SearchLink search, Haste haste = {}) const;
    /// Another, `status_only`, to the server that this one has reached.
    Result<std::shared_ptr<Connection>> open_member() const;

    /// The wait before the next attempt to reconnect.
    static std::chrono::milliseconds longer_pause(std::chrono::milliseconds pause);

    /// Use `open`, which also connects.
    Connection(Roster roster, TlsTrust trust, Options options);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() = default;

    const ServerInfo& server() const { return server_; }
    WorldPosition position() const {
        return {position_.epoch, std::max(position_.sequence, watched_)};
    }
    FrameMemory* memory() const { return memory_.get(); }
    ComponentCache& components() { return components_; }
    WatchSet& watches() { return watches_; }
    bool has_feature(std::string_view feature) const;

    /// For requests that have none of their own.
    const std::string& note() const { return note_; }
    void set_note(std::string_view text) { note_ = text; }
    bool journals_all() const { return journals_all_; }
    void set_journal_all(bool is_on) { journals_all_ = is_on; }

    std::chrono::milliseconds reconnect_timeout() const { return options_.reconnect_timeout; }
    std::uint64_t reconnections() const { return reconnections_; }
    bool is_open() const { return !closed_by_; }
    /// A call with a deadline has lost the socket, and had no time to get another.
    bool is_reconnecting() const { return outage_.has_value(); }
    std::chrono::milliseconds greeting_time() const { return greeting_time_; }
    /// Whether a request has been begun and its last frame not yet sent.
    bool is_mid_request() const { return mid_request_; }

    /// Starts a request, whose frames must be sent before another begins. `reply` is filled in,
    /// or failed, by whichever call happens to read it.
    Result<void> begin(std::shared_ptr<ReplyDecoder> reply);
    Result<void> send(RequestFrame frame, Departure departure = Departure::now);
    /// Sends the frames that are queued.
    Result<void> flush();

    /// Reads until `done`, which must come true if every request in flight fails.
    void read_until(const std::function<bool()>& done);

    /// Reads what has arrived, without waiting.
    void read_available();
    /// Reads once, waiting for bytes or a lost server up to the deadline. False if none came.
    Result<bool> read_some(Deadline deadline);

    /// Sends what `watches()` has for the server, without reconnecting or waiting for a reply.
    /// While a batch is staged, cancellations wait for a later call.
    void tell_of_watches();

    /// Once this has succeeded, `position()` is no earlier, and each later socket is held to that.
    Result<void> wait_for(WorldPosition wanted);

    Result<void> ping();

    Result<LogLines> next_log_lines(std::chrono::milliseconds timeout);

    void close(const Error& reason);

private:
    /// The request number with which it asks for a followed log again, ends a watch, or pings.
    static constexpr std::uint64_t own_number = 0;
    /// After this long without a request, the next one first looks whether the server is there.
    static constexpr std::chrono::seconds idle_time{1};

    using Greeter = std::function<Result<void>(std::chrono::milliseconds timeout)>;

    struct Following {
        LogLevel level;
        std::uint64_t log_id;
    };

    static Result<std::shared_ptr<Connection>> first_dial(std::shared_ptr<Connection> connection,
                                                          Haste haste = {});
    /// One with the same settings, which has yet to connect.
    std::shared_ptr<Connection> another() const;
    bool reads_past() const { return !options_.at.empty() || search_.encode; }
    Result<void> check_past() const;

    /// Has `greet` try each `destination_` until one welcomes it.
    Result<void> seek(const Greeter& greet, std::chrono::milliseconds timeout, Deadline deadline,
                      Haste haste);
    /// One to the present at this address alone, which has yet to connect.
    std::shared_ptr<Connection> pinned_to(const Destination& destination) const;
    /// Greets a server on a connection of its own, and fails unless that leads.
    Result<WorldPosition> look_at(const Destination& destination,
                                  std::chrono::milliseconds limit) const;
    Result<void> check_is_no_replica(const ServerInfo& server) const;
    /// Fails if another member leads by now.
    Result<void> mind_silence();

    /// Replaces the socket, and greets the server as `options_` say.
    Result<void> dial(std::chrono::milliseconds timeout);
    /// Why the first greeting failed, for a user who may have the wrong address.
    Error explain_greeting(const Error& error) const;
    Result<void> check_open() const;
    bool reconnects() const { return options_.reconnect_timeout.count() > 0; }

    /// Runs an operation on the stream. If that fails it resumes, which does not finish the
    /// operation, or closes the connection. Resuming may still be under way at the deadline.
    template <class Operation>
    Result<void> guarded(const Operation& operation, std::optional<Deadline> deadline = {});

    Result<void> run_without_commands(RequestFrame frame);

    /// The request that was begun last, unless it has been answered.
    Unanswered* current();
    Result<void> write(RequestFrame& frame, std::uint64_t number, bool retry,
                       Departure departure = Departure::now);
    Result<void> write_taken();
    Result<void> write_unwatch(std::uint32_t id);
    void keep(Unanswered& request, RequestFrame frame);

    Result<void> receive(Frame frame);
    Result<void> receive_welcome(const wire::Message& message);
    Result<void> receive_reply(Frame frame);
    Result<void> receive_update(Frame frame);
    void retire_oldest();
    void learn_from(const ReplyDecoder& reply);

    bool can_resume_after(const Error& error) const;
    Result<void> begin_outage(const Error& loss);
    Error give_up(const Error& loss, const Error& last) const;
    Result<void> resume(std::optional<Deadline> deadline);
    std::chrono::milliseconds next_pause();
    Result<void> greet_again(std::chrono::milliseconds timeout);
    Result<void> send_again();
    Result<void> send_again(std::size_t from_back);
    void follow_again();
    void stop_following();
    void forget_retry_position();
    /// What a refusal means for the user, where that is not what it says.
    static std::optional<Error> reinterpret(const Unanswered& request, const wire::Reply& reply);

    std::shared_ptr<FrameMemory> memory_ = std::make_shared<FrameMemory>();
    Roster roster_;
    Destination destination_;
    TlsTrust trust_;
    Options options_;
    SearchLink search_;
    Id id_;
    /// Null between attempts to reconnect, and once closed.
    std::unique_ptr<FrameStream> stream_;
    ServerInfo server_;
    WorldPosition position_;
    /// The latest that this socket's updates have shown. Retries are not judged by it.
    Sequence watched_{};
    WatchSet watches_;
    ComponentCache components_;
    LogBacklog log_;
    std::optional<Following> following_;
    std::string note_;
    bool journals_all_ = false;
    std::deque<Unanswered> in_flight_;
    std::size_t kept_bytes_ = 0;
    std::uint64_t last_number_ = 0;
    std::chrono::steady_clock::time_point last_begun_ = std::chrono::steady_clock::now();

    /// While retries are in flight: a moment before any of them can have run.
    std::optional<WorldPosition> retry_from_;
    /// The time left for reconnecting, and the wait before the next attempt. A reply renews them,
    /// so a request that breaks every connection is not sent for ever.
    std::chrono::milliseconds patience_;
    std::chrono::milliseconds pause_{};
    std::optional<Outage> outage_;
    std::chrono::milliseconds greeting_time_{};
    std::uint64_t reconnections_ = 0;

    bool welcomed_ = false;
    bool refused_ = false;
    bool mid_request_ = false;
    /// This socket has had some of a request's frames, and not the last.
    bool open_on_wire_ = false;
    bool log_ended_ = false;
    std::optional<Error> closed_by_;
};

}  // namespace ecsd::detail
