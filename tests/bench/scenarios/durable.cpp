#include <filesystem>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_peer.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/wire_peer.hpp"

namespace bench {
namespace {

constexpr Pace one_at_a_time{.per_request = 1000};
constexpr Pace pipelined{.per_request = 1000, .depth = 32};
constexpr std::size_t replayed_batches = 4000;

std::vector<Series> sample_durable_sets(Session& session, std::size_t requests, const Pace& pace) {
    const auto peers = session.peers(Durability::synced).all();
    return interleave(session.repetitions, peers, [&](Peer& peer) {
        return millions_a_second(requests * pace.per_request,
                                 mean_time([&] { return peer.set_at_random(requests, pace); }));
    });
}

/// Runs `ecsd replay` over the whole journal, and checks its hash.
Seconds replay(EcsdWorld& world) {
    const auto hash = world.client().hash().value();
    ecsd::test::Finished finished;
    const auto time = time_of([&] {
        finished =
            ecsd::test::run({ECSD_PROGRAM, "replay", world.data_directory(), "--since", "0"});
    });
    check_answer(finished.status == 0 && finished.out.find(hash) != std::string::npos, "ecsd");
    return time;
}

}  // namespace

void measure_durable_batches(Session& session) {
    session.add_rows("Durable set, batches of 1,000, one at a time", "M entities/s",
                     sample_durable_sets(session, 25, one_at_a_time), {{the_wire, times(0.8)}});
    session.add_rows("Durable set, batches of 1,000, pipelined", "M entities/s",
                     sample_durable_sets(session, 128, pipelined), {{session.valkey(), times(4)}});
    session.report.notes.push_back(
        fmt::format("Durable: --sync always beside appendfsync always, and beside an append and an "
                    "fdatasync, with files in {}. Pipelined: {} in flight.",
                    std::filesystem::temp_directory_path().string(), pipelined.depth));
}

void measure_restart(Session& session) {
    const auto stores = session.peers(Durability::synced).stores();
    for (Store* store : stores) {
        store->compact();
    }
    const auto series = interleave(session.few_repetitions(), stores, [&](Store& store) {
        const auto time = store.restart();
        store.get_at_random(10, {});
        return millions_a_second(session.entities, time);
    });
    session.add_rows("Restart", "M entities/s", series, {{session.valkey(), times(15)}});
    session.report.notes.push_back(
        fmt::format("Restart: from a snapshot or an RDB image in the page cache, until it takes "
                    "requests; {} runs.",
                    session.few_repetitions()));
}

void measure_replay(Session& session) {
    session.stop_peers();
    const auto count = session.entities + replayed_batches * pipelined.per_request;
    std::vector<Series> series{{"ecsd"}, {"Live run"}};
    for (std::size_t i = 0; i < session.few_repetitions(); ++i) {
        EcsdPeer peer(session.cores, session.entities, Durability::synced);
        auto live = peer.spawn_all();
        live += peer.set_at_random(replayed_batches, pipelined);
        series[0].samples.push_back(millions_a_second(count, replay(peer.world())));
        series[1].samples.push_back(millions_a_second(count, live));
    }
    session.add_rows("Replay", "M entities/s", series, {{"Live run", times(1)}});
    session.report.notes.push_back(
        fmt::format("Replay: the load and {} pipelined durable batches, then all of `ecsd replay`, "
                    "hash included; {} runs.",
                    replayed_batches, session.few_repetitions()));
}

}  // namespace bench
