#include "scenario.hpp"

namespace bench {
namespace {

struct Access {
    std::string label;
    std::size_t per_request;
    std::size_t requests;
    std::string unit;
    double entities_per_unit;
    double times_redis;
};

/// Every sample picks new entities, so that none is in a cache because of the last.
void measure(Session& session, const Access& access) {
    session.load_peers(Durability::none);
    const auto count = access.per_request * access.requests;
    const auto rate = [&](Seconds time) {
        return static_cast<double>(count) / time.count() / access.entities_per_unit;
    };
    const auto gets = session.interleave(
        [&](Peer& peer) { return rate(peer.get(peer.model().pick(count), access.per_request)); });
    const auto sets = session.interleave([&](Peer& peer) {
        const auto indexes = peer.model().pick(count);
        peer.model().change(indexes);
        const auto time = peer.set(indexes, access.per_request);
        // Reading them back checks the write.
        peer.get(indexes, count);
        return rate(time);
    });
    const Target target{Target::Kind::times_peer, access.times_redis};
    session.add_rows("Get, " + access.label, access.unit, gets, {{"Redis", target}});
    session.add_rows("Set, " + access.label, access.unit, sets, {{"Redis", target}});
}

}  // namespace

void measure_random_batches(Session& session) {
    measure(session, {.label = "batches of 1,000 at random",
                      .per_request = 1000,
                      .requests = 300,
                      .unit = "M entities/s",
                      .entities_per_unit = 1e6,
                      .times_redis = 3});
}

void measure_round_trips(Session& session) {
    measure(session, {.label = "single round trips",
                      .per_request = 1,
                      .requests = 5000,
                      .unit = "k requests/s",
                      .entities_per_unit = 1e3,
                      .times_redis = 0.9});
}

}  // namespace bench
