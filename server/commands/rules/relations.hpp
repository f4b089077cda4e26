#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/raw_bytes.hpp"
#include "types/rules.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

/// A field or a collection with `ecsd_relation`. Its *holders* point at their *targets*.
struct Relation {
    const world::World& world;
    ComponentId component;
    const Rule& rule;

    Policy policy() const { return *rule.policy; }

    /// It lasts until the world next changes.
    const world::OrderedIndex& index() const { return world.indexes().ordered(component, rule); }

    /// Calls `visit(handle)` for each that a live entity holds, oldest first, even if it is null.
    template <class Visit>
    void for_each_target(std::uint32_t slot, Visit visit) const {
        const std::byte* cell = world.cell(slot, component);
        if (cell != nullptr && rule.kind == ComponentKind::value) {
            visit(load<Entity>(cell + rule.field.offset));
        } else if (cell != nullptr) {
            const auto elements = world.collections().elements(world.shape(component), cell);
            for (std::uint32_t i = 0; i < elements.size(); ++i) {
                visit(load<Entity>(elements.at(i)));
            }
        }
    }
};

/// In the order of their components, and then of their fields. They last as long as the catalog.
inline std::vector<Relation> relations_of(const world::World& world) {
    std::vector<Relation> relations;
    for (const auto component : world.catalog().ruled()) {
        for (const Rule& rule : world.catalog().rules(component).fields) {
            if (rule.policy) {
                relations.push_back({world, component, rule});
            }
        }
    }
    return relations;
}

}  // namespace ecsd::commands
