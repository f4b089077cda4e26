#include <algorithm>

#include "entity_name.hpp"
#include "failure.hpp"
#include "operation.hpp"
#include "text.hpp"
#include "variable_values.hpp"

namespace ecsd::commands {
namespace {

constexpr ErrorCode damaged = ErrorCode::damaged;

Result<void> check_live(const world::World& world, std::span<const Entity> entities) {
    for (const Entity entity : entities) {
        if (!world.entities().contains(entity)) {
            return failure(damaged, "it changes {}, which is not alive", to_string(entity));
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
            return failure(damaged, "it spawns {}, but that slot is at generation {}",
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
        return failure(damaged, "it spawns in slot {} twice", twice->slot);
    }
    return {};
}

Result<const Component*> stored_component(const world::World& world, ComponentId id) {
    if (!world.catalog().contains(id) || world.catalog()[id].recipe) {
        return failure(damaged, "it uses component {}, which is not defined", index_of(id));
    }
    return &world.catalog()[id];
}

/// `stride` is the size that a part of a collection may have.
Result<void> check_part(const Component& component, const world::Values& part, std::size_t count,
                        std::uint32_t stride = 0) {
    if (component.is_variable()) {
        const bool fits = (part.size == 0 || (part.size == stride && part.offsets.empty())) &&
                          check_extents(component, part, count);
        return fits ? Result<void>{} : failure(damaged, "its bytes do not fit {}", component.name);
    }
    if (std::uint64_t{part.offset} + part.size > component.size() ||
        part.data.size() != part.size * (part.uniform ? 1 : count)) {
        return failure(damaged, "it writes outside {}", component.name);
    }
    if (part.size == 0 && component.size() > 0) {
        return failure(damaged, "it writes nothing to {}", component.name);
    }
    return {};
}

Result<void> edit_again(const Operation& operation, world::Transaction& transaction) {
    using enum world::Edit::Kind;
    const auto& edit = operation.edit;
    const auto& entities = operation.entities;
    const auto component = stored_component(transaction.world(), edit.elements.component);
    ECSD_TRY(component);
    const auto element_bytes = (*component)->element.size();
    ECSD_TRY(check_part(**component, edit.elements, entities.size(), element_bytes));
    bool fits = (*component)->kind == ComponentKind::collection &&
                (edit.numbers.size() <= 1 || edit.numbers.size() == entities.size());
    for (std::size_t i = 0; fits && edit.kind != push && i < entities.size(); ++i) {
        fits = transaction.world().has(entities[i].slot, (*component)->id) &&
               ((edit.kind != set_at && edit.kind != erase_value) ||
                edit.elements[i].size() == element_bytes);
    }
    world::Edited edited;
    if (fits) {
        transaction.edit(entities, edit, edited);
    }
    if (!fits || !edited.refused.empty()) {
        return failure(damaged, "its edit does not fit the {} of its entities", (*component)->name);
    }
    return {};
}

Result<void> rename(const Operation& operation, world::Transaction& transaction) {
    for (const auto name : operation.names) {
        if (!name.empty()) {
            ECSD_TRY(check_entity_name(name));
        }
    }
    if (const auto taken = transaction.rename(operation.entities, operation.names)) {
        return failure(damaged, "it gives the name {}, which is taken",
                       in_quotes(operation.names[*taken]));
    }
    return {};
}

Result<world::Runs> rows_to_update(const Operation& operation, const world::World& world) {
    if (operation.kind == Operation::Kind::update) {
        for (const auto component : components_of(operation.assignments.list)) {
            for (const Entity entity : operation.entities) {
                if (!world.has(entity.slot, component)) {
                    return failure(damaged, "it updates {}, which has no {}", to_string(entity),
                                   world.catalog()[component].name);
                }
            }
        }
        return world::runs_of(world, operation.entities);
    }
    if (!operation.filter.fits(world.catalog())) {
        return failure(damaged, "its filter does not fit the components that are defined");
    }
    auto work = world::Budget::unlimited();
    auto matches =
        find_matches(world, update_filter(world, operation.filter, operation.assignments), work);
    if (matches.count != operation.match_count) {
        return failure(damaged, "its update matched {} entities, and now matches {}",
                       operation.match_count, matches.count);
    }
    return std::move(matches.runs);
}

Result<void> update_again(const Operation& operation, world::Transaction& transaction,
                          bool is_last) {
    if (!operation.assignments.fits(transaction.world().catalog())) {
        return failure(damaged, "its assignments do not fit the components that are defined");
    }
    auto runs = rows_to_update(operation, transaction.world());
    ECSD_TRY(runs);
    transaction.update(operation.assignments.list, std::move(*runs), is_last);
    return {};
}

}  // namespace

Result<void> apply(const Operation& operation, world::Transaction& transaction, bool is_last) {
    const auto& world = transaction.world();
    ECSD_TRY(operation.kind == Operation::Kind::spawn ? check_new(world, operation.entities)
                                                      : check_live(world, operation.entities));
    for (const auto& part : operation.values) {
        const auto component = stored_component(world, part.component);
        ECSD_TRY(component);
        ECSD_TRY(check_part(**component, part, operation.entities.size()));
    }
    for (const auto component : operation.components) {
        ECSD_TRY(stored_component(world, component));
    }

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
            if (operation.deadlines.size() > 1 &&
                operation.deadlines.size() != operation.entities.size()) {
                return failure(damaged, "its deadlines do not fit its entities");
            }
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
