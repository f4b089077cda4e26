#pragma once

#include <span>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

#include "world/despawn_cause.hpp"
#include "world/storage/table.hpp"
#include "world/values.hpp"

namespace ecsd::world {

/// Is told what a transaction does, as it does it. Entities may repeat. The transaction may still
/// roll back, and does if one of these throws.
class Observer {
public:
    virtual ~Observer() = default;

    virtual void spawned(std::span<const Entity> entities, std::span<const Values> values) = 0;
    /// They have the component now, and it was added, set or edited.
    virtual void written(std::span<const Entity> entities, ComponentId component) = 0;
    /// The same for some rows, none of which is empty, that an update is about to rewrite.
    virtual void swept(std::span<const Run> runs, ComponentId component) = 0;
    virtual void renamed(Entity entity) = 0;
    virtual void retimed(std::span<const Entity> entities) = 0;

    // These two come first, while the values are still there. An entity may lack the component.
    virtual void removing(std::span<const Entity> entities, ComponentId component) = 0;
    /// In a cascade, `causes` has the entity that each one pointed at.
    virtual void despawning(std::span<const Entity> entities, DespawnCause cause,
                            std::span<const Entity> causes) = 0;

    /// A component was defined. Or `from` became `to`, which may have the same id; or it went, and
    /// `to` is null.
    virtual void defined() = 0;
    virtual void redefined(const Component& from, const Component* to) = 0;
};

}  // namespace ecsd::world
