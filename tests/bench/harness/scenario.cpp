#include "bench/harness/scenario.hpp"

#include <span>

namespace bench {

std::vector<Series> alternate(std::size_t rounds, const std::vector<Variant>& variants) {
    std::vector<Series> series;
    for (const Variant& variant : variants) {
        variant.sample();
        series.push_back({variant.label});
    }
    for (std::size_t round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < variants.size(); ++i) {
            series[i].samples.push_back(variants[i].sample());
        }
    }
    return series;
}

LoadedPeers& Session::peers(Durability durability) {
    if (!loaded || loaded->durability() != durability) {
        loaded.emplace(cores, entities, durability, redises);
    }
    return *loaded;
}

void Session::add_rows(const std::string& work, const std::string& unit,
                       const std::vector<Series>& series, std::map<std::string, Target> targets) {
    for (const Series& theirs : std::span(series).subspan(1)) {
        const auto target = targets.extract(theirs.peer);
        report.rows.push_back({work, unit, series.front(), theirs,
                               target ? std::optional(target.mapped()) : std::nullopt});
    }
    for (const auto& [absent, target] : targets) {
        report.rows.push_back({work, unit, series.front(), Series{absent}, target});
    }
}

}  // namespace bench
