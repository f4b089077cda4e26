#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/harness/machine.hpp"
#include "bench/harness/programs.hpp"
#include "bench/peers/loaded_peers.hpp"
#include "bench/report/report.hpp"

namespace bench {

/// For a server to return its buffers, before its memory is measured.
inline constexpr std::chrono::seconds settling_time{5};

/// One of the things that a scenario alternates between.
struct Variant {
    std::string label;
    std::function<double()> sample;
};

/// Takes a sample of each in turn, again and again, so that a busy spell on the machine falls on
/// all of them. A first round warms up, and is not kept.
std::vector<Series> alternate(std::size_t rounds, const std::vector<Variant>& variants);

/// The same for pointers to peers.
template <class Peers, class Sample>
std::vector<Series> interleave(std::size_t rounds, const Peers& peers, const Sample& sample) {
    std::vector<Variant> variants;
    variants.reserve(peers.size());
    for (const auto& peer : peers) {
        variants.push_back({peer->name(), [&] { return sample(*peer); }});
    }
    return alternate(rounds, variants);
}

/// What scenarios share. To add one, write its file in a folder of scenarios, declare it below and
/// list it in main.cpp. To add a server, implement `Peer`.
struct Session {
    std::size_t entities = 1'000'000;
    std::size_t repetitions = 11;
    Cores cores = choose_cores();
    /// Valkey and Redis, in that order, as far as they are present.
    std::vector<Program> redises;
    std::optional<Program> jq;
    /// DuckDB or else NumPy. The path is that of a Python which has it.
    std::optional<Program> analyst;
    std::optional<Program> scipy;
    std::optional<LoadedPeers> loaded;
    Report report;

    /// How many entities have trails, seek their nearest, or are accounts.
    std::size_t characters() const { return std::min<std::size_t>(entities, 100'000); }
    /// For work that takes long, and varies little.
    std::size_t few_repetitions() const { return std::min<std::size_t>(repetitions, 5); }

    /// Whom a target that names Valkey is judged by: Redis stands in for it.
    std::string valkey() const { return redises.empty() ? "Valkey" : redises.front().name; }

    /// Those that an earlier scenario has left, if they are of this kind.
    LoadedPeers& peers(Durability durability);
    void stop_peers() { loaded.reset(); }

    /// Adds a row for each peer after the first. `targets` are by the peer's name, and one whose
    /// peer has no series gets a row that says so.
    void add_rows(const std::string& work, const std::string& unit,
                  const std::vector<Series>& series, std::map<std::string, Target> targets);
};

// Each can run alone.
void measure_whole_read(Session& session);
void measure_random_batches(Session& session);
void measure_write_back(Session& session);
void measure_round_trips(Session& session);
void measure_durable_batches(Session& session);
void measure_transfers(Session& session);
void measure_restart(Session& session);
void measure_replay(Session& session);
void measure_replica_apply(Session& session);
void measure_stalled_replica(Session& session);
void measure_replica_delay(Session& session);
void measure_cluster_batches(Session& session);
void measure_failover(Session& session);
void measure_history_size(Session& session);
void measure_sampled_writes(Session& session);
void measure_history_searches(Session& session);
void measure_spawn(Session& session);
void measure_update(Session& session);
void measure_where(Session& session);
void measure_questions(Session& session);
void measure_memory(Session& session);
void measure_pauses(Session& session);
void measure_hash_maps(Session& session);
void measure_import_and_export(Session& session);
void measure_sheet_import(Session& session);
void measure_upsert(Session& session);
void measure_loops(Session& session);
void measure_python_calls(Session& session);
void measure_python_arrow(Session& session);
void measure_websocket_read(Session& session);
void measure_scale(Session& session);
void measure_collections(Session& session);
void measure_example(Session& session);
void measure_realm(Session& session);
void measure_migration(Session& session);
void measure_keys(Session& session);
void measure_leaderboard(Session& session);
void measure_radius(Session& session);
void measure_nearest(Session& session);
void measure_spatial_update(Session& session);
void measure_cascade(Session& session);
void measure_large_cascades(Session& session);
void measure_index_memory(Session& session);
void measure_rule_writes(Session& session);
void measure_rule_restarts(Session& session);
void measure_idle_watches(Session& session);
void measure_active_watchers(Session& session);
void measure_watch_delay(Session& session);
void measure_stalled_watcher(Session& session);
void measure_few_regions(Session& session);
void measure_many_regions(Session& session);
void measure_filtered_watches(Session& session);
void measure_unwatched_writes(Session& session);
void measure_shared_watch(Session& session);
void measure_rights(Session& session);

}  // namespace bench
