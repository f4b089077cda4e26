#include "inspector/relations/holders.hpp"

#include <cstddef>
#include <utility>

#include <fmt/format.h>

#include "base/failure.hpp"

namespace ecsd::inspector {

std::string Relation::test(std::string_view parameter) const {
    return fmt::format("{} {} ${}", path, is_collection ? "contains" : "==", parameter);
}

std::vector<Relation> relations_of(const Catalog& catalog) {
    std::vector<Relation> relations;
    for (const ComponentId id : catalog.ruled()) {
        const Component& component = catalog[id];
        const auto& name = component.short_name.empty() ? component.name : component.short_name;
        for (const Rule& rule : catalog.rules(id).fields) {
            if (rule.policy) {
                relations.push_back({name + rule.path.substr(component.name.size()), *rule.policy,
                                     rule.kind == ComponentKind::collection});
            }
        }
    }
    return relations;
}

Crowd crowd_of(std::uint64_t count, const RawRows& first) {
    Crowd crowd{count, {}};
    for (const Chunk& chunk : first.chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            crowd.first.push_back({chunk.entities[row], std::string(chunk.names[row])});
        }
    }
    return crowd;
}

HolderSearch pointing_at(const Relation& relation, std::span<const Entity> targets) {
    Filter filter;
    if (!relation.is_collection && targets.size() > 1) {
        filter.where = relation.path + " in $targets";
        filter.params.emplace_back("targets", targets);
        return {relation, std::move(filter)};
    }
    for (const Entity target : targets) {
        const auto name = fmt::format("target{}", filter.params.size());
        filter.where += (filter.where.empty() ? "" : " or ") + relation.test(name);
        filter.params.emplace_back(name, target);
    }
    return {relation, std::move(filter)};
}

Result<std::vector<Holders>> find_holders(Client& client, std::span<const HolderSearch> searches) {
    std::vector<Holders> found;
    if (searches.empty()) {
        return found;
    }
    auto batch = client.batch();
    std::vector<Promised<std::uint64_t>> counts;
    std::vector<Promised<RawRows>> examples;
    for (const HolderSearch& search : searches) {
        counts.push_back(batch.count(search.filter));
        examples.push_back(
            batch.query_raw(search.filter, {.names = true}, {.limit = max_examples}));
    }
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    for (std::size_t i = 0; i < searches.size(); ++i) {
        if (const auto count = (*reply)[counts[i]]; count > 0) {
            found.push_back({searches[i].relation, crowd_of(count, (*reply)[examples[i]])});
        }
    }
    return found;
}

}  // namespace ecsd::inspector
