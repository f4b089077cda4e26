#include "scenario.hpp"

#include "ecsd_peer.hpp"
#include "redis_peer.hpp"

namespace bench {

void Session::start_peers(Durability durability) {
    peers.clear();
    pin_to(cores.servers);
    peers.push_back(start_ecsd(entities, durability));
    peers.push_back(start_redis(redis_program, entities, durability));
    pin_to(cores.client);
}

std::vector<Series> Session::interleave(const std::function<double(Peer&)>& sample) {
    std::vector<Series> series;
    for (const auto& peer : peers) {
        sample(*peer);
        series.push_back({peer->name()});
    }
    for (std::size_t round = 0; round < repetitions; ++round) {
        for (std::size_t i = 0; i < peers.size(); ++i) {
            series[i].samples.push_back(sample(*peers[i]));
        }
    }
    return series;
}

void Session::add_rows(const std::string& work, const std::string& unit,
                       const std::vector<Series>& series,
                       const std::map<std::string, Target>& targets) {
    for (const Series& theirs : std::span(series).subspan(1)) {
        const auto target = targets.find(theirs.peer);
        report.rows.push_back(
            {work, unit, series.front(), theirs,
             target != targets.end() ? std::optional(target->second) : std::nullopt});
    }
}

}  // namespace bench
