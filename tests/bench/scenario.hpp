#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "machine.hpp"
#include "peer.hpp"
#include "report.hpp"

namespace bench {

/// What scenarios share. To add one, write its file, declare it below and list it in main.cpp. To
/// add a store, implement `Peer`.
struct Session {
    std::size_t entities = 1'000'000;
    std::size_t repetitions = 15;
    std::string redis_program = "redis-server";
    Cores cores = choose_cores();
    /// ecsd comes first.
    std::vector<std::unique_ptr<Peer>> peers;
    /// The kind of peers that are running, if they hold the world.
    std::optional<Durability> loaded;
    Report report;

    /// How many entities have trails.
    std::size_t characters() const { return std::min<std::size_t>(entities, 100'000); }

    /// Replaces the peers with new, empty ones.
    void start_peers(Durability durability);
    /// Starts and loads peers, unless an earlier scenario has left such peers.
    void load_peers(Durability durability);
    void stop_peers();

    /// Takes a sample of each peer in turn, again and again, so that a busy spell on the machine
    /// falls on all of them. A first round warms up, and is not kept.
    template <class Peers, class Sample>
    std::vector<Series> interleave(const Peers& among, const Sample& sample) const {
        std::vector<Series> series;
        for (const auto& peer : among) {
            sample(*peer);
            series.push_back({peer->name()});
        }
        for (std::size_t round = 0; round < repetitions; ++round) {
            for (std::size_t i = 0; i < among.size(); ++i) {
                series[i].samples.push_back(sample(*among[i]));
            }
        }
        return series;
    }

    std::vector<Series> interleave(const std::function<double(Peer&)>& sample) const {
        return interleave(peers, sample);
    }

    /// Adds a row for each peer after the first. `targets` are by the peer's name.
    void add_rows(const std::string& work, const std::string& unit,
                  const std::vector<Series>& series, const std::map<std::string, Target>& targets);
};

/// One of the settings that a scenario alternates between.
struct Variant {
    std::string label;
    std::function<double()> sample;

    const std::string& name() const { return label; }
};

std::vector<Series> alternate(const Session& session, const std::vector<Variant>& variants);

// Each can run alone.
void measure_memory(Session& session);
void measure_whole_read(Session& session);
void measure_random_batches(Session& session);
void measure_round_trips(Session& session);
void measure_durable_batches(Session& session);
void measure_restart(Session& session);
void measure_replay(Session& session);
void measure_python(Session& session);
void measure_collections(Session& session);
void measure_example(Session& session);
void measure_migration(Session& session);
void measure_idle_watches(Session& session);
void measure_active_watchers(Session& session);
void measure_watch_delay(Session& session);
void measure_stalled_watcher(Session& session);

}  // namespace bench
