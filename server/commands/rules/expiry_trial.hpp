#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/flat_hash_set.hpp>
#include <ecsd/small_list.hpp>

#include "commands/rules/cascade.hpp"
#include "commands/rules/relations.hpp"

namespace ecsd::commands {

/// Finds the most of some due entities that can expire together, given the policy `refuse`.
///
/// An entity has to stay if one that stays points at it by `refuse`. So it has if one that has to
/// stay points at it by `despawn`, since it would take that one along.
class ExpiryTrial {
public:
    /// A due entity that has to stay, and the reference that it all comes down to.
    struct Held {
        Entity entity;
        const Rule* rule;
        Entity holder;
        Entity target;
    };

    /// Two slots. The second's fate hangs on the first.
    using Hold = std::pair<std::uint32_t, std::uint32_t>;

    ExpiryTrial(const world::World& world, std::vector<Entity> due, world::WorldTime now);

    std::span<const Entity> going() const noexcept { return going_; }
    std::span<const Held> held() const noexcept { return held_; }
    std::span<const Hold> holds() const noexcept { return holds_; }

private:
    /// Each is one pass over all that would go. False if it has changed `going_`.
    bool has_all_that_are_due(const Cascade& cascade);
    bool can_all_go(const Cascade& cascade);

    SmallList<Entity, 2> ways_out(const Relation& relation, Entity holder) const;
    template <class Visit>
    void for_each_parent(Entity entity, Visit visit) const;
    template <class Visit>
    void for_each_outside_holder(const Cascade& cascade, Visit visit) const;
    bool add_due_above(Entity holder);
    void keep(const Cascade& cascade, Held first);
    void note_holds_above(Entity holder);

    const world::World& world_;
    world::WorldTime now_;
    std::vector<Relation> relations_;
    std::vector<Entity> going_;
    std::vector<Held> held_;
    std::vector<Hold> holds_;
    /// The holders, and the entities above them, that have been looked at. False for those that no
    /// due entity would take along.
    FlatHashMap<std::uint32_t, bool> may_go_;
    /// With the reason for each.
    FlatHashMap<std::uint32_t, Held> staying_;
    /// Those whose parents are in `holds_`.
    FlatHashSet<std::uint32_t> noted_;
};

}  // namespace ecsd::commands
