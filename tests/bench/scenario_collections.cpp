#include <deque>

#include <fmt/format.h>

#include "ecsd_trails.hpp"
#include "redis_trails.hpp"
#include "scenario.hpp"

namespace bench {
namespace {

constexpr std::size_t pushes_per_sample = 4;

/// In millions of entities a second.
double trail_rate(std::size_t entities, Seconds time) {
    return static_cast<double>(entities) / time.count() / 1e6;
}

void fill(TrailPeer& peer) {
    for (std::size_t i = 0; i < TrailModel::length; ++i) {
        peer.push();
    }
}

std::vector<Series> sample_pushes(Session& session, const std::vector<TrailPeer*>& peers) {
    return session.interleave(peers, [&](TrailPeer& peer) {
        Seconds time{};
        for (std::size_t i = 0; i < pushes_per_sample; ++i) {
            time += peer.push();
        }
        // Reading them back checks the pushes.
        peer.read_all();
        return trail_rate(pushes_per_sample * session.characters(), time);
    });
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
    RedisTrails redis(session.redis_program, session.characters());
    pin_to(session.cores.client);

    std::vector<double> empty_bytes;
    for (auto& kind : kinds) {
        empty_bytes.push_back(kind.bytes_per_entity());
        fill(kind);
    }
    const auto reads = session.interleave(
        peers, [&](TrailPeer& peer) { return trail_rate(session.characters(), peer.read_all()); });

    fill(redis);
    const auto redis_method = redis.tune_push();
    peers.push_back(&redis);
    const auto pushes = sample_pushes(session, peers);

    for (std::size_t i = 0; i < kinds.size(); ++i) {
        session.add_rows("Push and trim, " + kinds[i].name(), "M entities/s",
                         {pushes[i], pushes.back()}, {{"Redis", {Target::Kind::times_peer, 20}}});
        session.report.kinds.push_back(
            {kinds[i].name(), pushes[i], reads[i], kinds[i].bytes_per_entity(), empty_bytes[i]});
    }
    session.report.notes.push_back(fmt::format(
        "Collections: {} full trails of {} points ({} bytes each), so each push drops one. Bytes "
        "are the whole world's, from stats.",
        session.characters(), TrailModel::length, sizeof(Position)));
    session.report.notes.push_back(
        fmt::format("Push and trim, ecsd: one command. Redis: {}.", redis_method));
}

}  // namespace bench
