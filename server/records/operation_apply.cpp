#include <algorithm>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "records/operation.hpp"

namespace ecsd::commands {
namespace {

Result<void> check_live(const world::World& world, std::span<const Entity> entities) {
    for (const Entity entity : entities) {
        if (!world.entities().contains(entity)) {
            return failure(ErrorCode::damaged, "it changes {}, which is not alive",
                           to_string(entity));
        }
    }
    return {};
}

Result<void> check_new(const world::World& world, std::span<const Entity> entities) {
    using Pool = std::remove_cvref_t<decltype(world.entities())>;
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

Result<void> edit_again(const Operation& operation, world::Transaction& transaction) {
    const auto& edit = operation.edit;
    const auto& entities = operation.entities;
    const auto& world = transaction.world();
    const auto component = edit.elements.component;
    const bool fits =
        edit.kind == world::Edit::Kind::push || std::ranges::all_of(entities, [&](Entity entity) {
            return world.has(entity.slot, component);
        });
    world::Edited edited;
    if (fits) {
        transaction.edit(entities, edit, edited);
    }
    if (!fits || !edited.refused.empty()) {
        return failure(ErrorCode::damaged, "its edit does not fit the {} of its entities",
                       world.catalog()[component].name);
    }
    return {};
}

Result<void> rename(const Operation& operation, world::Transaction& transaction) {
    if (const auto taken = transaction.rename(operation.entities, operation.names)) {
        return failure(ErrorCode::damaged, "it gives the name {}, which is taken",
                       in_quotes(operation.names[*taken]));
    }
    return {};
}

Result<world::Runs> rows_to_update(const Operation& operation, const world::World& world) {
    if (operation.kind == Operation::Kind::update) {
        for (const auto component : components_of(operation.assignments.list)) {
            for (const Entity entity : operation.entities) {
                if (!world.has(entity.slot, component)) {
                    return failure(ErrorCode::damaged, "it updates {}, which has no {}",
                                   to_string(entity), world.catalog()[component].name);
                }
            }
        }
        return world::runs_of(world, operation.entities);
    }
    auto work = world::Budget::unlimited();
    auto matches =
        find_matches(world, update_filter(world, operation.filter, operation.assignments), work);
    if (matches.count != operation.match_count) {
        return failure(ErrorCode::damaged, "its update matched {} entities, and now matches {}",
                       operation.match_count, matches.count);
    }
    return std::move(matches.runs);
}

Result<void> update_again(const Operation& operation, world::Transaction& transaction,
                          bool is_last) {
    auto runs = rows_to_update(operation, transaction.world());
    ECSD_TRY(runs);
    transaction.update(operation.assignments.list, std::move(*runs), is_last);
    return {};
}

}  // namespace

Result<void> apply(const Operation& operation, world::Transaction& transaction, bool is_last) {
    const auto& world = transaction.world();
    ECSD_TRY(check_operation(operation, world.catalog()));
    ECSD_TRY(operation.kind == Operation::Kind::spawn ? check_new(world, operation.entities)
                                                      : check_live(world, operation.entities));

    switch (operation.kind) {
        case Operation::Kind::define:
            ECSD_TRY(transaction.adopt(operation.definition));
            break;
        case Operation::Kind::spawn:
            transaction.spawn(operation.entities, operation.values);
            break;
        case Operation::Kind::set:
            transaction.set(operation.entities, operation.values);
            break;
        case Operation::Kind::remove:
            transaction.remove(operation.entities, operation.components);
            break;
        case Operation::Kind::despawn:
            transaction.despawn(operation.entities);
            break;
        case Operation::Kind::rename:
            return rename(operation, transaction);
        case Operation::Kind::edit:
            return edit_again(operation, transaction);
        case Operation::Kind::retime:
            transaction.set_deadlines(operation.entities, operation.deadlines);
            break;
        case Operation::Kind::redefine:
            return transaction.redefine(operation.redefinitions, operation.id_bound);
        case Operation::Kind::update:
        case Operation::Kind::update_matches:
            return update_again(operation, transaction, is_last);
    }
    return {};
}

}  // namespace ecsd::commands
