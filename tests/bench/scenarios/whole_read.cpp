#include <fmt/format.h>

#include "bench/harness/scenario.hpp"
#include "bench/peers/wire_peer.hpp"

namespace bench {

void measure_whole_read(Session& session) {
    const auto peers = session.peers(Durability::none).all();
    for (Peer* peer : peers) {
        session.report.notes.push_back(
            fmt::format("Whole world, {}: {}.", peer->name(), peer->tune_read_all()));
    }
    const auto series = interleave(session.repetitions, peers, [&](Peer& peer) {
        return millions_a_second(session.entities, peer.read_all());
    });
    session.add_rows("Read the whole world", "M entities/s", series,
                     {{the_wire, times(0.9)}, {session.valkey(), times(25)}});
}

}  // namespace bench
