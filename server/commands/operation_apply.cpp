#include <algorithm>

#include "entity_name.hpp"
#include "failure.hpp"
#include "operation.hpp"
#include "text.hpp"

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

Result<void> check_part(const world::World& world, const world::Values& part) {
    if (world::index_of(part.component) >= world.catalog().size()) {
        return failure(damaged, "it uses component {}, which is not defined",
                       world::index_of(part.component));
    }
    const Component& component = world.catalog()[part.component];
    if (std::uint64_t{part.offset} + part.size > component.size()) {
        return failure(damaged, "it writes outside {}", component.name);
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

}  // namespace

Result<void> apply(const Operation& operation, world::Transaction& transaction) {
    const auto& world = transaction.world();
    ECSD_TRY(operation.kind == Operation::Kind::spawn ? check_new(world, operation.entities)
                                                      : check_live(world, operation.entities));
    for (const auto& part : operation.values) {
        ECSD_TRY(check_part(world, part));
        if (part.size == 0 && world.catalog()[part.component].size() > 0) {
            return failure(damaged, "it writes nothing to {}",
                           world.catalog()[part.component].name);
        }
    }
    for (const auto component : operation.components) {
        ECSD_TRY(check_part(world, {component}));
    }

    switch (operation.kind) {
        case Operation::Kind::define:
            ECSD_TRY(transaction.define(operation.definition));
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
    }
    return {};
}

}  // namespace ecsd::commands
