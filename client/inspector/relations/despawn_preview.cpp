#include "inspector/relations/despawn_preview.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "base/failure.hpp"
#include "inspector/messages.hpp"

namespace ecsd::inspector {
namespace {

/// Of the target and its dependents, which are its family, only so many are looked at.
constexpr std::size_t max_family = 1000;
/// Each of these is a test of every collection of the relation.
constexpr std::size_t max_sought_in_collections = 32;

HolderSearch from_outside(HolderSearch search, std::span<const Entity> family) {
    search.filter.params.emplace_back("family", family);
    search.filter = also(std::move(search.filter), "not @entity in $family");
    return search;
}

/// Fills in the dependents, and returns the start of the family.
Result<std::vector<Entity>> find_family(Client& client, std::span<const Relation> relations,
                                        Entity target, DespawnPreview& preview) {
    std::vector<Entity> family{target};
    std::vector<HolderSearch> searches;
    for (const Relation& relation : relations) {
        if (relation.policy == Policy::despawn) {
            searches.push_back(from_outside(pointing_at(relation, family), family));
        }
    }
    const auto children = find_holders(client, searches);
    ECSD_TRY(children);
    if (children->empty()) {
        return family;
    }
    // Counting a crowd costs the daemon far less than following and listing it.
    const auto most =
        std::ranges::max_element(*children, {}, [](const Holders& one) { return one.crowd.count; });
    if (most->crowd.count >= max_family) {
        preview.dependents = most->crowd;
        preview.has_more_dependents = true;
        preview.is_complete = false;
        return family;
    }

    const auto rows = client.get_with_dependents_raw(target, {});
    ECSD_TRY(rows);
    family.clear();
    for (const Chunk& chunk : rows->chunks) {
        const auto some =
            chunk.entities.first(std::min(chunk.entities.size(), max_family - family.size()));
        family.insert(family.end(), some.begin(), some.end());
    }
    const auto examples =
        std::span{family}.subspan(1, std::min<std::size_t>(family.size() - 1, max_examples));
    const auto named = client.get_raw(examples, {.names = true}, IfUnable::skip);
    ECSD_TRY(named);
    preview.dependents = crowd_of(rows->count - 1, *named);
    preview.is_complete = rows->count == family.size();
    return family;
}

/// Those of the family that are in any collection of the relation. Its index tells that quickly.
Result<std::vector<Entity>> held_in(Client& client, const Relation& relation,
                                    std::span<const Entity> family) {
    auto batch = client.batch();
    std::vector<Promised<RawRows>> found;
    for (const Entity& member : family) {
        found.push_back(
            batch.query_raw(pointing_at(relation, {&member, 1}).filter, {}, {.limit = 1}));
    }
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    std::vector<Entity> held;
    for (std::size_t i = 0; i < family.size(); ++i) {
        if ((*reply)[found[i]].count > 0) {
            held.push_back(family[i]);
        }
    }
    return held;
}

}  // namespace

Result<DespawnPreview> preview_despawn(World world, Entity target) {
    const auto relations = relations_of(world.catalog);
    DespawnPreview preview;
    const auto family = find_family(world.client, relations, target, preview);
    ECSD_TRY(family);

    std::vector<HolderSearch> searches;
    for (const Relation& relation : relations) {
        if (relation.policy == Policy::despawn) {
            continue;
        }
        auto targets = relation.is_collection ? held_in(world.client, relation, *family)
                                              : Result<std::vector<Entity>>{*family};
        ECSD_TRY(targets);
        if (relation.is_collection && targets->size() > max_sought_in_collections) {
            targets->resize(max_sought_in_collections);
            preview.is_complete = false;
        }
        if (!targets->empty()) {
            searches.push_back(from_outside(pointing_at(relation, *targets), *family));
        }
    }
    auto holders = find_holders(world.client, searches);
    ECSD_TRY(holders);
    preview.holders = *std::move(holders);
    return preview;
}

}  // namespace ecsd::inspector
