#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/cluster.hpp>
#include <ecsd/component.hpp>
#include <ecsd/history.hpp>
#include <ecsd/position.hpp>

namespace ecsd {

struct ComponentStats {
    std::string name;
    std::uint64_t entities = 0;
    std::uint64_t bytes = 0;
};

struct IndexStats {
    /// The field or the component that it is on.
    std::string name;
    /// `relation`, `unique`, `ordered` or `spatial`.
    std::string kind;
    /// A spatial index has none until a query builds it.
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
};

struct TableStats {
    std::vector<ComponentId> components;
    std::uint64_t entities = 0;
    std::uint64_t bytes = 0;
};

struct ClientStats {
    std::uint64_t connection = 0;
    std::string name;
    Id id;
    std::string address;
    std::uint64_t requests = 0;
    std::uint64_t refused = 0;
    std::uint64_t stale_handles = 0;
    std::uint64_t buffered_bytes = 0;
    /// The name of its token. Empty on a server that has none.
    std::string token{};
};

/// The time that requests took to run, without their time in transit.
struct Latency {
    std::chrono::nanoseconds p50{};
    std::chrono::nanoseconds p90{};
    std::chrono::nanoseconds p99{};
    std::chrono::nanoseconds p999{};
    std::chrono::nanoseconds max{};
    /// A histogram: `counts[i]` requests took at most `bounds[i]`, and more than the bound before
    /// it. One last count has those that took longer. The bounds may differ between releases.
    std::vector<std::chrono::nanoseconds> bounds{};
    std::vector<std::uint64_t> counts{};
    std::chrono::nanoseconds sum{};
};

/// A replica, as the server that it follows sees it.
struct ReplicaStats {
    std::uint64_t connection = 0;
    std::string address;
    std::string token;
    /// It is being sent a copy of the world.
    bool seeding = false;
    /// What it has on its disk, and how many of the journal's records it has yet to confirm.
    Sequence sequence{};
    std::uint64_t lag_records = 0;
};

/// All but `replicas` is a replica's view of its leader.
struct ReplicationStats {
    /// Empty unless this server is a replica.
    std::string leader;
    bool connected = false;
    /// It has fallen behind its leader's pruning, and is fetching a new copy of the world.
    bool seeding = false;
    /// How far the leader had come when it last spoke, and how many records of that are not here.
    Sequence leader_sequence{};
    std::uint64_t lag_records = 0;
    /// How long ago it last had all that the leader had.
    std::chrono::microseconds lag{};
    /// Why it is not connected or has paused, for a person.
    std::string problem;
    /// How often its hash has been found equal to the leader's, and at which moment last.
    std::uint64_t hash_checks = 0;
    Sequence checked_sequence{};
    /// Those that follow this server.
    std::vector<ReplicaStats> replicas{};

    bool is_replica() const { return !leader.empty(); }
    std::string_view role() const { return is_replica() ? "replica" : "leader"; }
    /// Whether the leader's changes are reaching its world.
    bool is_following() const { return connected && !seeding && problem.empty(); }
};

struct Statistics {
    std::chrono::milliseconds uptime{};
    std::uint64_t entities = 0;
    std::uint64_t table_count = 0;
    std::uint64_t client_count = 0;
    /// Columns, sparse sets, slots, names, deadlines, indexes and `collection_bytes`.
    std::uint64_t world_bytes = 0;
    /// Requests being received and replies not yet sent.
    std::uint64_t buffered_bytes = 0;
    /// Free memory that is kept for reuse.
    std::uint64_t pooled_bytes = 0;
    std::uint64_t requests = 0;
    std::uint64_t refused = 0;
    /// Null, unissued and stale handles, refused or skipped.
    std::uint64_t stale_handles = 0;
    Latency latency;
    std::vector<ComponentStats> components;
    /// The largest tables, and the oldest connections.
    std::vector<TableStats> tables;
    std::vector<ClientStats> clients;
    /// Absent if the world is kept in memory only.
    std::optional<HistoryStats> history{};
    /// What text, documents and collections that are not inline hold outside their columns.
    std::uint64_t collection_bytes = 0;
    /// Entities that have a time to live.
    std::uint64_t expiring = 0;
    /// With those that are kept for a client to resume.
    std::uint64_t watches = 0;
    std::uint64_t watch_bytes = 0;
    /// All that counts towards the server's memory limit, and that limit.
    std::uint64_t memory_bytes = 0;
    std::uint64_t memory_limit_bytes = 0;
    std::vector<IndexStats> indexes{};
    /// Those that have been sent, and those of them that were copied from another watch's.
    std::uint64_t watch_updates = 0;
    std::uint64_t shared_watch_updates = 0;
    /// How long each round of watch updates took, with the requests that ran in between.
    Latency watch_rounds{};
    /// Processes that read the past, apart from those for feeds; those for feeds; and the clients
    /// that wait for one.
    std::uint64_t readers = 0;
    std::uint64_t feeds = 0;
    std::uint64_t waiting_readers = 0;
    /// Absent if the server writes no journal.
    std::optional<ReplicationStats> replication{};
    /// Absent unless the server is a member of a cluster.
    std::optional<ClusterStats> cluster{};
};

}  // namespace ecsd
