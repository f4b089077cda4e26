#include <fmt/format.h>

#include "scenario.hpp"

namespace bench {

void measure_whole_read(Session& session) {
    session.load_peers(Durability::none);
    for (const auto& peer : session.peers) {
        session.report.notes.push_back(
            fmt::format("Whole world, {}: {}.", peer->name(), peer->tune_read_all()));
    }
    const auto series = session.interleave([&](Peer& peer) {
        return static_cast<double>(session.entities) / peer.read_all().count() / 1e6;
    });
    session.add_rows("Read the whole world", "M entities/s", series,
                     {{"Redis", {Target::Kind::times_peer, 15}}});
}

}  // namespace bench
