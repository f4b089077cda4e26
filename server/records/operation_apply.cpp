#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "query/drafted_update.hpp"
#include "query/kernels/struct_sweep.hpp"
#include "query/planner/needs.hpp"
#include "query/planner/update_plan.hpp"
#include "query/row_update.hpp"
#include "records/operation.hpp"

namespace ecsd::records {
namespace {

Result<void> check_live(const world::World& world, std::span<const Entity> entities) {
    if (world.all_live(entities)) {
        return {};
    }
    const auto dead = std::ranges::find_if_not(
        entities, [&](Entity entity) { return world.entities().contains(entity); });
    return failure(ErrorCode::damaged, "it changes {}, which is not alive", to_string(*dead));
}

Result<void> check_new(const world::World& world, std::span<const Entity> entities) {
    using Pool = std::remove_cvref_t<decltype(world.entities())>;
    if (world.are_next_new(entities)) {
        return {};
    }
    for (const Entity entity : entities) {
        const auto current = world.entities().generation(entity.slot);
        if (entity.slot == UINT32_MAX || entity.generation % 2 == 0 || current % 2 != 0 ||
            entity.generation < current || entity.generation > Pool::last_generation) {
            return failure(ErrorCode::damaged, "it spawns {}, but that slot is at generation {}",
                           to_string(entity), current);
        }
    }
    if (std::ranges::adjacent_find(entities, std::greater_equal{}, &Entity::slot) ==
        entities.end()) {
        return {};
    }
    std::vector<Entity> sorted(entities.begin(), entities.end());
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted, {}, &Entity::slot);
        twice != sorted.end()) {
        return failure(ErrorCode::damaged, "it spawns in slot {} twice", twice->slot);
    }
    return {};
}

/// Its operations have passed `check_operation`, and their entities are as they should be.
struct Applier {
    world::Transaction& transaction;
    bool is_last;

    Result<void> operator()(const Define& define) const {
        return transaction.adopt(define.definition);
    }

    Result<void> operator()(const Redefine& redefine) const {
        return transaction.redefine(redefine.changes, redefine.id_bound);
    }

    Result<void> operator()(const Spawn& spawn) const {
        transaction.spawn(spawn.entities, spawn.values);
        return {};
    }

    Result<void> operator()(const Set& set) const {
        transaction.set(set.entities, set.values);
        return {};
    }

    Result<void> operator()(const Remove& remove) const {
        transaction.remove(remove.entities, remove.components);
        return {};
    }

    Result<void> operator()(const Despawn& despawn) const {
        transaction.despawn(despawn.entities, despawn.cause, despawn.causes);
        return {};
    }

    Result<void> operator()(const Rename& rename) const {
        if (const auto taken = transaction.rename(rename.entities, rename.names)) {
            return failure(ErrorCode::damaged, "it gives the name {}, which is taken",
                           in_quotes(rename.names[*taken]));
        }
        return {};
    }

    Result<void> operator()(const Edit& operation) const {
        const auto& world = transaction.world();
        const auto component = operation.edit.elements.component;
        const bool fits = operation.edit.adds_component() ||
                          std::ranges::all_of(operation.entities, [&](Entity entity) {
                              return world.has(entity.slot, component);
                          });
        world::Edited edited;
        if (fits) {
            transaction.edit(operation.entities, operation.edit, edited);
        }
        if (!fits || !edited.refused.empty()) {
            return failure(ErrorCode::damaged, "its edit does not fit the {} of its entities",
                           world.catalog()[component].name);
        }
        return {};
    }

    Result<void> operator()(const Retime& retime) const {
        transaction.set_deadlines(retime.entities, retime.deadlines);
        return {};
    }

    Result<void> operator()(const Revive& /*revive*/) const { return {}; }

    Result<void> operator()(const Update& update) const {
        const auto& world = transaction.world();
        const query::Nodes trees = update.assignments.trees;
        for (const auto component : query::components_needed(trees)) {
            for (const Entity entity : update.entities) {
                if (!world.has(entity.slot, component)) {
                    return failure(ErrorCode::damaged, "it updates {}, which has no {}",
                                   to_string(entity), world.catalog()[component].name);
                }
            }
        }
        if (!query::can_be_swept(trees)) {
            draft(trees, update.entities);
        } else if (update.entities.size() == 1) {
            query::update_row(transaction, trees, update.entities.front());
        } else {
            sweep(trees, world::runs_of(world, update.entities));
        }
        return {};
    }

    Result<void> operator()(const UpdateMatches& update) const {
        const auto& world = transaction.world();
        const query::Nodes trees = update.assignments.trees;
        auto work = world::Budget::unlimited();
        auto matches = Matches::of(update.filter.in(world), trees, world, work);
        if (matches.count != update.match_count) {
            return failure(ErrorCode::damaged, "its update matched {} entities, and now matches {}",
                           update.match_count, matches.count);
        }
        if (query::can_be_swept(trees)) {
            sweep(trees, std::move(matches.runs));
        } else {
            draft(trees, matches.entities(world));
        }
        return {};
    }

    void sweep(query::Nodes assignments, world::Runs runs) const {
        transaction.update(
            std::make_unique<query::StructSweep>(assignments, transaction.world().catalog()),
            std::move(runs), is_last);
    }

    void draft(query::Nodes assignments, Entities targets) const {
        auto work = world::Budget::unlimited();
        query::DraftedUpdate({transaction.world(), work}, assignments, targets)
            .store([&](Entities entities, const world::Values& values) {
                transaction.set(entities, {&values, 1});
            });
    }
};

}  // namespace

Result<void> apply(const Operation& operation, world::Transaction& transaction, bool is_last) {
    const auto& world = transaction.world();
    ECSD_TRY(check_operation(operation, world.catalog()));
    return std::visit(
        [&]<class T>(const T& chosen) -> Result<void> {
            if constexpr (std::is_same_v<T, Spawn>) {
                ECSD_TRY(check_new(world, chosen.entities));
            } else if constexpr (ListsEntities<T>) {
                ECSD_TRY(check_live(world, chosen.entities));
            }
            return Applier{transaction, is_last}(chosen);
        },
        operation);
}

}  // namespace ecsd::records
