#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "access/tokens/guess_limiter.hpp"
#include "base/block_pool.hpp"
#include "base/protocol_limits.hpp"
#include "commands/restore/restorer.hpp"
#include "commands/store.hpp"
#include "log/log.hpp"
#include "net/access.hpp"
#include "net/latency_histogram.hpp"
#include "net/readers/limits.hpp"
#include "net/readers/readers.hpp"
#include "spelling/wall_time.hpp"
#include "watch/watches.hpp"

namespace ecsd::cluster {
class Member;
}  // namespace ecsd::cluster

namespace ecsd::replication {
class Replica;
class Source;
}  // namespace ecsd::replication

namespace ecsd::net {

class Session;

using watch::Instant;

/// What clients may hold. docs/reference/limits.md gives the flags.
struct Limits {
    std::uint64_t connections = 10'000;
    std::uint64_t watches = 65'536;
    std::uint64_t frame_bytes = 16 * mebibyte;
    /// All staged requests and unsent replies together.
    std::uint64_t buffer_bytes = 8 * gibibyte;
    /// To be admitted, TLS included; and as long again to take a refusal.
    std::chrono::seconds hello_timeout{5};
    /// For the rest of a frame, and for a closing connection to take its last replies.
    std::chrono::seconds stall_timeout{60};
    /// For a replica to reach a position that a client has asked for.
    std::chrono::microseconds lag_wait = std::chrono::seconds{5};
    ReaderLimits past{};
};

/// However much others have buffered, a client may have this much in each direction.
inline constexpr std::uint64_t least_buffer_bytes = mebibyte;

struct Counters {
    std::uint64_t requests = 0;
    std::uint64_t refused = 0;
    std::uint64_t stale_handles = 0;
};

/// What a reader's welcome says of the moment that it serves.
struct PastMoment {
    WallTime time;
    bool samples_gone = false;
};

/// What all sessions share. It must outlive them.
struct Service {
    commands::Store& store;
    log::Log& log;
    BlockPool& world_memory;
    BlockPool& buffers;
    Limits limits;
    Tokens tokens;
    /// Otherwise, with no token, only the server's own user and root are admitted.
    bool admits_any_user = false;
    /// What each client may do if there are no tokens. A reader is given those of its one client.
    access::SharedRights tokenless_rights = access::unrestricted();
    Id world_id;
    std::uint64_t epoch = 0;
    /// Tells this run's log from any other, unless it is zero and the epoch does.
    std::uint64_t log_id = 0;
    std::optional<PastMoment> past_moment{};
    /// Null unless replicas can follow this server.
    replication::Source* source = nullptr;
    /// Null unless it is one. `serve_replica` sets it.
    replication::Replica* replica = nullptr;
    /// Null unless it is a member of a cluster. `serve_member` sets it.
    cluster::Member* member = nullptr;
    std::function<Instant()> now = std::chrono::steady_clock::now;
    /// Whether a signal has asked for a stop, even one that has yet to be handled.
    std::function<bool()> is_stopping = [] { return false; };

    Instant started = now();
    Counters counters;
    access::GuessLimiter guesses;
    LatencyHistogram latency;
    LatencyHistogram watch_rounds;
    std::uint64_t last_connection = 0;
    /// The connection that last had something small to send.
    std::uint64_t last_writer = 0;
    /// Only these count against `limits.connections`.
    std::uint64_t admitted_sessions = 0;
    /// By connection number. Sessions add and remove themselves, here and in `log_followers`.
    std::map<std::uint64_t, Session*> sessions;
    std::set<std::uint64_t> log_followers;
    /// Those to wake when the history has made progress. Some may have gone.
    std::vector<std::uint64_t> awaiting_history;
    /// When the first wait for a position runs out. They are all to be woken then.
    std::optional<Instant> first_lag_deadline;
    watch::Watches watches{store};
    Readers readers{*this};
    commands::Restorer restorer{store};

    /// What `--max-buffer-bytes` leaves, and so what a reply may take.
    std::uint64_t buffer_room() const {
        return limits.buffer_bytes -
               std::min<std::uint64_t>(buffers.used_bytes(), limits.buffer_bytes);
    }
    std::uint64_t reply_room() const { return std::max(buffer_room(), least_buffer_bytes); }
};

/// From now on the service has this replica's world and epoch, as they change.
void serve_replica(Service& service, replication::Replica& replica);

/// The same for a member of a cluster, which also sends its clients away when it must.
void serve_member(Service& service, cluster::Member& member);

/// Refuses a position that is not in the history of the service's world.
Result<void> check_position(const Service& service, WorldPosition position);

/// Gives a turn to each session that follows the log.
void wake_log_followers(const Service& service);

/// Has the sessions make the updates of the watches' round, for about this long. Watches of one
/// topic get longer, so that they can share. False once the round is over.
bool go_on_with_round(Service& service, Instant::duration time);

/// Gives a turn to each session that was waiting for the history.
void wake_history_waiters(Service& service);

}  // namespace ecsd::net
