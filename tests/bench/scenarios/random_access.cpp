#include "bench/harness/scenario.hpp"
#include "bench/peers/wire_peer.hpp"

namespace bench {
namespace {

struct Access {
    std::string label;
    Pace pace;
    std::size_t requests;
    std::string unit;
    double units_per_million;
};

void measure_access(Session& session, const Access& access,
                    const std::map<std::string, Target>& targets) {
    const auto peers = session.peers(Durability::none).all();
    for (const auto& verb :
         {std::pair{"Get, ", &Peer::get_at_random}, std::pair{"Set, ", &Peer::set_at_random}}) {
        const auto series = interleave(session.repetitions, peers, [&](Peer& peer) {
            const auto time =
                mean_time([&] { return (peer.*verb.second)(access.requests, access.pace); });
            return access.units_per_million *
                   millions_a_second(access.requests * access.pace.per_request, time);
        });
        session.add_rows(verb.first + access.label, access.unit, series, targets);
    }
}

}  // namespace

void measure_random_batches(Session& session) {
    measure_access(session,
                   {.label = "batches of 1,000 at random",
                    .pace = {.per_request = 1000},
                    .requests = 50,
                    .unit = "M entities/s",
                    .units_per_million = 1},
                   {{the_wire, times(0.7)}, {session.valkey(), times(5)}});
}

void measure_round_trips(Session& session) {
    for (const std::size_t connections : {1, 50}) {
        measure_access(session,
                       {.label = connections == 1 ? "single round trips"
                                                  : "single round trips, 50 connections",
                        .pace = {.per_request = 1, .connections = connections},
                        .requests = connections == 1 ? 2000U : 5000U,
                        .unit = "k requests/s",
                        .units_per_million = 1000},
                       {{session.valkey(), times(1)}});
    }
}

}  // namespace bench
