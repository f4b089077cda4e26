#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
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
    Report report;

    /// Replaces the peers with new, empty ones.
    void start_peers(Durability durability);

    /// Takes a sample of each peer in turn, again and again, so that a busy spell on the machine
    /// falls on all of them. A first round warms up, and is not kept.
    std::vector<Series> interleave(const std::function<double(Peer&)>& sample);

    /// Adds a row for each peer after the first. `targets` are by the peer's name.
    void add_rows(const std::string& work, const std::string& unit,
                  const std::vector<Series>& series, const std::map<std::string, Target>& targets);
};

/// Loads the world, so it runs first.
void measure_memory(Session& session);
void measure_whole_read(Session& session);
void measure_random_batches(Session& session);
void measure_round_trips(Session& session);

/// Starts durable peers and loads them, so it runs before the other two.
void measure_durable_batches(Session& session);
void measure_restart(Session& session);
void measure_replay(Session& session);

}  // namespace bench
