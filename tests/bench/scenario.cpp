#include "scenario.hpp"

#include "ecsd_peer.hpp"
#include "redis_peer.hpp"

namespace bench {

void Session::start_peers(Durability durability) {
    stop_peers();
    pin_to(cores.servers);
    peers.push_back(start_ecsd(entities, durability));
    peers.push_back(start_redis(redis_program, entities, durability));
    pin_to(cores.client);
}

void Session::load_peers(Durability durability) {
    if (loaded == durability) {
        return;
    }
    start_peers(durability);
    for (const auto& peer : peers) {
        peer->load();
    }
    loaded = durability;
}

void Session::stop_peers() {
    peers.clear();
    loaded.reset();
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

std::vector<Series> alternate(const Session& session, const std::vector<Variant>& variants) {
    std::vector<const Variant*> among;
    among.reserve(variants.size());
    for (const Variant& variant : variants) {
        among.push_back(&variant);
    }
    return session.interleave(among, [](const Variant& variant) { return variant.sample(); });
}

}  // namespace bench
