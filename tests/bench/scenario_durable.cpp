#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "ecsd_peer.hpp"
#include "scenario.hpp"

namespace bench {
namespace {

constexpr std::size_t durable_batch = 1000;
constexpr std::size_t pipeline_depth = 32;
/// Restarts and replays take long, and vary little.
constexpr std::size_t most_slow_repetitions = 5;

void measure_sets(Session& session, const std::string& label, std::size_t requests,
                  std::size_t depth, double times_redis) {
    const auto count = requests * durable_batch;
    const auto series = session.interleave([&](Peer& peer) {
        const auto indexes = peer.model().pick(count);
        peer.model().change(indexes);
        const auto time = peer.set(indexes, durable_batch, depth);
        peer.get(indexes, count);
        return static_cast<double>(count) / time.count() / 1e6;
    });
    session.add_rows("Durable set, batches of 1,000, " + label, "M entities/s", series,
                     {{"Redis", {Target::Kind::times_peer, times_redis}}});
}

}  // namespace

void measure_durable_batches(Session& session) {
    session.load_peers(Durability::synced);
    measure_sets(session, "one at a time", 100, 1, 1.5);
    measure_sets(session, "pipelined", 300, pipeline_depth, 3);
    session.report.notes.push_back(
        fmt::format("Durable: --sync always beside appendfsync always, with files in {}. "
                    "Pipelined: {} in flight.",
                    std::filesystem::temp_directory_path().string(), pipeline_depth));
}

void measure_restart(Session& session) {
    session.load_peers(Durability::synced);
    for (const auto& peer : session.peers) {
        peer->compact();
    }
    const auto repetitions =
        std::exchange(session.repetitions, std::min(session.repetitions, most_slow_repetitions));
    const auto series = session.interleave([&](Peer& peer) {
        pin_to(session.cores.servers);
        const auto time = peer.restart();
        pin_to(session.cores.client);
        peer.get(peer.model().pick(durable_batch), durable_batch);
        return static_cast<double>(session.entities) / time.count() / 1e6;
    });
    session.add_rows("Restart", "M entities/s", series,
                     {{"Redis", {Target::Kind::times_peer, 10}}});
    session.report.notes.push_back(
        fmt::format("Restart: from a snapshot or an RDB image in the page cache, until it takes "
                    "requests; {} runs.",
                    std::exchange(session.repetitions, repetitions)));
}

void measure_replay(Session& session) {
    constexpr std::size_t batches = 4000;
    session.stop_peers();
    const auto millions = static_cast<double>(session.entities + batches * durable_batch) / 1e6;
    std::vector<Series> series{{"ecsd"}, {"Live run"}};
    for (std::size_t i = 0; i < std::min(session.repetitions, most_slow_repetitions); ++i) {
        const auto times =
            write_and_replay(session.entities, batches, pipeline_depth, session.cores);
        series[0].samples.push_back(millions / times.replay.count());
        series[1].samples.push_back(millions / times.live.count());
    }
    session.add_rows("Replay", "M entities/s", series,
                     {{"Live run", {Target::Kind::times_peer, 1}}});
    session.report.notes.push_back(
        fmt::format("Replay: the load and {} pipelined durable batches, then all of `ecsd replay`, "
                    "hash included.",
                    batches));
}

}  // namespace bench
