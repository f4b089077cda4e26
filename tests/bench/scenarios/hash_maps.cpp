#include <unordered_map>

#include <fmt/format.h>

#include <ecsd/flat_hash_map.hpp>

#include "bench/harness/scenario.hpp"
#include "bench/workloads/map_trial.hpp"

#ifdef ECSD_BENCH_HAS_BOOST
#include "bench/peers/boost/boost_map.hpp"
#endif

namespace bench {
namespace {

struct MapPeer {
    const char* name;
    MapTimes (*time)(const MapKeys& keys, bool reserve);
};

constexpr MapPeer map_peers[] = {
    {"ecsd", time_map<ecsd::FlatHashMap<std::uint64_t, std::uint64_t>>},
    {"std", time_map<std::unordered_map<std::uint64_t, std::uint64_t>>},
#ifdef ECSD_BENCH_HAS_BOOST
    {"Boost", time_boost_map},
#endif
};

}  // namespace

void measure_hash_maps(Session& session) {
    session.stop_peers();
    const MapKeys keys(session.entities);
    const auto rate = [&](Seconds time) { return millions_a_second(session.entities, time); };
    std::vector<Series> finds;
    for (const auto& peer : map_peers) {
        finds.push_back({peer.name});
    }
    auto growing = finds;
    auto reserved = finds;
    for (std::size_t round = 0; round < session.repetitions; ++round) {
        for (std::size_t i = 0; i < std::size(map_peers); ++i) {
            growing[i].samples.push_back(rate(map_peers[i].time(keys, false).insert));
            const auto [insert, find] = map_peers[i].time(keys, true);
            reserved[i].samples.push_back(rate(insert));
            finds[i].samples.push_back(rate(find));
        }
    }
    session.add_rows("FlatHashMap, find", "M keys/s", finds,
                     {{"std", times(2)}, {"Boost", times(0.8)}});
    session.add_rows("FlatHashMap, insert", "M keys/s", growing,
                     {{"std", times(3)}, {"Boost", times(0.9)}});
    session.add_rows("FlatHashMap, reserve and insert", "M keys/s", reserved, {{"std", times(3)}});
    session.report.notes.push_back(fmt::format(
        "FlatHashMap: {} random 64-bit keys with 64-bit values, beside std::unordered_map and "
        "boost::unordered_flat_map. Every key is found, in another order.",
        session.entities));
}

}  // namespace bench
