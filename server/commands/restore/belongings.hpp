#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_set.hpp>
#include <ecsd/restoration.hpp>

#include "commands/restore/past_family.hpp"
#include "commands/rules/relations.hpp"
#include "world/budget.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

/// Tells which live entities would take another along.
class Anchors {
public:
    explicit Anchors(const world::World& world);

    /// Those that a live entity points at through relations whose policy is `despawn`.
    std::vector<Entity> of(Entity entity) const;

private:
    std::vector<Relation> relations_;
};

/// What belongs to a past family's root in a later world: its dependents there, but for members
/// that have also got a new anchor outside them, and all that depends on the root only through
/// those. Any other member has changed hands.
class Belongings {
public:
    /// `NamedEntity`s in a list of holders.
    static constexpr std::size_t max_holders = 8;

    /// Gives the handle that an entity of the family's moment has in this world, or last had.
    using Follow = std::function<Entity(Entity past)>;

    Belongings(const world::World& world, std::span<const PastFamily::Member> members,
               const Follow& follow, world::Budget& work);

    bool holds(Entity entity) const { return held_.contains(entity); }

    /// Of a member that is alive, by its handle in this world. The root has changed hands if its
    /// anchors are not those of its old ones that are still alive.
    bool has_changed_hands(Entity member) const {
        return member == root_ ? has_root_moved_ : !holds(member);
    }

    /// What a live entity is inside, then what that is inside, and so on.
    std::vector<NamedEntity> holders_of(Entity entity) const;

private:
    const world::World& world_;
    Anchors anchors_;
    Entity root_;
    bool has_root_moved_ = false;
    FlatHashSet<Entity> held_;
};

}  // namespace ecsd::commands
