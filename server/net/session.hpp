#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "access/tokens/guess_limiter.hpp"
#include "net/log_stream.hpp"
#include "net/outbox.hpp"
#include "net/peer.hpp"
#include "net/pending_restore.hpp"
#include "net/readers/reader.hpp"
#include "net/replicas/position_wait.hpp"
#include "net/replicas/replica_stream.hpp"
#include "net/service.hpp"
#include "net/watch_stream.hpp"
#include "wire/frame_reader.hpp"

namespace ecsd::net {

/// The server's side of the protocol for one client: bytes in, frames out. It has no socket, and
/// takes its time from the service.
class Session final : private commands::Host, private commands::Surroundings {
public:
    /// A turn ends after this many frames or this long, so that no client holds up the others.
    static constexpr std::size_t frames_per_turn = 64;
    static constexpr std::chrono::microseconds turn_length{500};

    /// `wake` asks for a turn soon, and must not take it at once.
    Session(Service& service, std::string address, std::string host, std::function<void()> wake,
            PeerProbe probe = {});
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() override;

    /// Only then may input be read. It is false while requests are waiting, which is the
    /// back-pressure.
    bool wants_input() const noexcept { return wants_input_; }
    std::span<std::byte> input_space();
    void received(std::size_t count);
    void input_ended();

    /// Whether a turn would run requests. It changes with input, and as the outbox empties.
    bool has_work() const {
        // A cluster that is congested may be waiting for the very member that is connecting.
        const bool runs_nothing = replica_stream_.is_open() || is_status_only_ ||
                                  (state_ == State::greeting && service_.member != nullptr);
        return is_ready() && (runs_nothing || !service_.store.durability().is_congested());
    }
    void take_turn();

    const Outbox& outbox() const noexcept { return outbox_; }
    void sent(std::size_t count);

    /// It stays so while it ends.
    bool is_admitted() const noexcept { return peer_.rights != nullptr; }

    /// Stops taking requests, and tells the client why after the replies that it is owed.
    void end(const Error& reason);
    /// The same for a client that has lost its rights, and so is told nothing new.
    void revoke(const Error& reason);
    /// Once it is, and the outbox is empty, the connection can close.
    bool is_ending() const noexcept { return state_ == State::ending; }

    /// Ends a session that is overdue. False if an ending one has stalled, and must be cut off.
    bool check_progress();

    /// Asks for a turn when the history has made progress, if the session is waiting for that.
    void await_history();
    void history_progressed();

    /// The replica that it is on has begun another epoch, or has been seeded again.
    void leave_epoch(bool is_seeded);
    /// The member that it is on serves clients no more. With the second, the replies that are still
    /// held are never sent.
    void drain(const Error& reason);
    void dismiss(const Error& reason);
    /// Null unless its client is a replica.
    const replication::Sender* sender() const noexcept { return replica_stream_.sender(); }

    void wake() const { wake_(); }
    /// One of its watches has an update due, which it makes now if it has room. Returns the time at
    /// which it was done.
    Instant call(watch::Watch& watch, Instant now) noexcept;
    const Peer& peer() const noexcept { return peer_; }
    const Counters& counters() const noexcept { return counters_; }
    std::size_t memory_bytes() const noexcept;

private:
    enum class State : std::uint8_t { greeting, serving, ending };

    /// A Hello whose token has yet to be checked.
    struct HeldGreeting {
        HeldGreeting(Frame greeting, Session& session)
            : frame(std::move(greeting)),
              guess(session.service_.guesses, session.peer_.probe.party(), session.service_.now(),
                    session.wake_) {}

        Frame frame;
        access::Guess guess;
    };

    Result<void> run(commands::Context& context, commands::HostCommand command) override;
    Instant now() override { return service_.now(); }
    bool is_stopping() override { return service_.is_stopping(); }
    bool has_client_gone() override { return peer_.probe.has_gone(); }

    bool is_ready() const noexcept {
        const bool is_in_line = held_ && held_->guess.state() == access::Guess::State::waiting;
        // What a replica says needs no answer, and shows that it is alive.
        return !wants_input_ && !is_ending() && (replica_stream_.is_open() || !outbox_.is_full()) &&
               !awaits_answer_ && !is_in_line && !position_wait_.is_asleep() &&
               !restore_.is_reading() && !(past_ && past_->is_full());
    }

    void send_news();
    void send_updates();
    Result<void> take_frame();
    Result<std::optional<Frame>> next_frame();
    Result<void> take_from_replica(const wire::Replication& piece);
    Result<void> take_greeting(Frame greeting);
    Result<void> take_held_greeting();
    Result<void> admit(Frame greeting);
    void fence_earlier_connections();
    Error unreadable_greeting(const Error& error);
    Result<void> turn_to_past(const Frame& greeting, Frame welcome);
    Result<void> relay_to_past(Frame frame);
    void relay_from_past();
    Result<void> take_request(Frame frame);
    Result<void> check_staged() const;
    void check_staging_progress();
    void run_staged();
    /// True if it has refused the request.
    bool is_refused_by_member(const commands::Request& request);
    /// False if the request must run again, once the history has made room for it, its past is
    /// read, or its position is reached.
    bool execute();
    /// Nothing while the past is being read.
    std::optional<commands::Outcome> run_on_store(const commands::Request& request);
    void ask_history(const commands::Request& request, const wire::Command& command);
    void answer(std::uint64_t number, const Result<commands::HistoryAdmin::Output>& output);
    void refuse(std::uint64_t number, const Error& error);
    void account(const commands::Outcome& outcome);
    void remark_on_slowness(const commands::Request& request, Instant::duration time);
    void drop_staged() noexcept;
    void stop_serving() noexcept;
    void remark(log::Level level, std::string_view what, std::string_view detail = {});

    Service& service_;
    Peer peer_;
    std::function<void()> wake_;
    State state_ = State::greeting;
    Counters counters_;
    Instant last_progress_;
    /// Within a turn: when it came to the frame at hand.
    Instant frame_began_;

    FrameReader reader_;
    std::unique_ptr<HeldGreeting> held_;
    bool wants_input_ = true;
    /// Replies go in order, so a command that the history answers later holds up the rest.
    bool awaits_answer_ = false;
    /// It ends with this once it has given that answer.
    std::unique_ptr<Error> farewell_;
    bool awaits_history_ = false;
    bool is_status_only_ = false;
    Outbox outbox_;
    LogStream log_stream_;
    WatchStream watch_stream_;
    /// While it is set, the session only passes frames on, and the live world hears nothing.
    std::unique_ptr<Reader> past_;
    /// While it is open, the client sends no requests.
    ReplicaStream replica_stream_;
    PositionWait position_wait_;
    /// A Hello that is waiting for its position.
    Frame waiting_greeting_;

    /// The number of a request whose last frame is still to come. Its frames are staged, unless
    /// it has been refused already.
    std::optional<std::uint64_t> open_request_;
    std::vector<Frame> staged_;
    std::size_t staged_bytes_ = 0;
    Instant last_staged_;
    /// The staged request found the disk full. It gets one more try.
    bool awaits_room_ = false;
    PendingRestore restore_;
};

}  // namespace ecsd::net
