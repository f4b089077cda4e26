#include <deque>
#include <map>
#include <string>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_trails.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/redis_trails.hpp"

namespace bench {
namespace {

using Targets = std::map<std::string, Target>;

void fill(TrailPeer& peer) {
    for (std::size_t i = 0; i < TrailModel::length; ++i) {
        peer.push();
    }
}

std::vector<Series> sample_pushes(Session& session, const std::vector<TrailPeer*>& peers) {
    auto series = interleave(session.repetitions, peers, [&](TrailPeer& peer) {
        return millions_a_second(session.characters(), mean_time([&] { return peer.push(); }));
    });
    // Reading them back checks the pushes.
    for (TrailPeer* peer : peers) {
        peer->read_all();
    }
    return series;
}

}  // namespace

void measure_collections(Session& session) {
    session.stop_peers();
    pin_to(session.cores.servers);
    std::deque<EcsdTrails> kinds;
    std::vector<TrailPeer*> peers;
    for (const auto& kind : trail_kinds) {
        peers.push_back(&kinds.emplace_back(kind, session.characters()));
    }
    pin_to(session.cores.client);

    std::vector<double> empty_bytes;
    for (auto& kind : kinds) {
        empty_bytes.push_back(kind.bytes_per_entity());
        fill(kind);
    }
    const auto reads = interleave(session.repetitions, peers, [&](TrailPeer& peer) {
        return millions_a_second(session.characters(), peer.read_all());
    });

    // The target names Redis, so Valkey serves only where that is absent.
    std::optional<RedisTrails> redis;
    if (!session.redises.empty()) {
        fill(redis.emplace(session.redises.back(), session.cores, session.characters()));
        session.report.notes.push_back(fmt::format("Push and trim, ecsd: one command. {}: {}.",
                                                   redis->name(), redis->tune_push()));
        peers.push_back(&*redis);
    }
    const auto pushes = sample_pushes(session, peers);
    const Series theirs = redis ? pushes.back() : Series{"Redis"};

    for (std::size_t i = 0; i < kinds.size(); ++i) {
        // It moves all of its elements to drop the oldest. A ring is the kind for that job.
        const bool has_target = kinds[i].name() != "fixed_list";
        session.add_rows("Push and trim, " + kinds[i].name(), "M entities/s", {pushes[i], theirs},
                         has_target ? Targets{{theirs.peer, times(20)}} : Targets{});
        session.report.kinds.push_back(
            {kinds[i].name(), pushes[i], reads[i], kinds[i].bytes_per_entity(), empty_bytes[i]});
    }
    session.report.notes.push_back(fmt::format(
        "Collections: {} full trails of {} points ({} bytes each), so each push drops one. Bytes "
        "are the whole world's, from stats.",
        session.characters(), TrailModel::length, sizeof(Position)));
}

}  // namespace bench
