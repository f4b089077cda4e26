#include <fmt/format.h>

#include "bench/harness/scenario.hpp"
#include "bench/peers/wire_peer.hpp"

namespace bench {

void measure_write_back(Session& session) {
    const auto count = std::min<std::size_t>(session.entities, 100'000);
    const auto peers = session.peers(Durability::none).with_wire();
    const auto series = interleave(session.repetitions, peers, [&](Peer& peer) {
        return millions_a_second(count, mean_time([&] {
                                     const auto first = peer.model().pick(1).front() %
                                                        (session.entities - count + 1);
                                     return peer.write_back(first, count);
                                 }));
    });
    session.add_rows("Write back rows in query order", "M entities/s", series,
                     {{the_wire, times(0.7)}});
    session.report.notes.push_back(fmt::format(
        "Write back: both components of {} rows that were just read, in one request.", count));
}

}  // namespace bench
