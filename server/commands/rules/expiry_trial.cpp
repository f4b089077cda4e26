#include "commands/rules/expiry_trial.hpp"

#include <algorithm>

namespace ecsd::commands {

ExpiryTrial::ExpiryTrial(const world::World& world, std::vector<Entity> due, world::WorldTime now)
    : world_(world), now_(now), relations_(relations_of(world)), going_(std::move(due)) {
    if (std::ranges::none_of(relations_, [](const Relation& relation) {
            return relation.policy() == Policy::refuse && relation.index().size() > 0;
        })) {
        return;
    }
    auto work = world::Budget::unlimited();
    // Copies, since each pass may change the list.
    for (auto roots = going_; !has_all_that_are_due(Cascade(world, roots, work)); roots = going_) {
    }
    for (auto roots = going_; !can_all_go(Cascade(world, roots, work)); roots = going_) {
    }
    std::ranges::sort(going_);
}

/// The entities of which one has to go for a hold to end: the holder, and those that would take its
/// struct away by `remove`.
SmallList<Entity, 2> ExpiryTrial::ways_out(const Relation& relation, Entity holder) const {
    SmallList<Entity, 2> ways{holder};
    for (const Relation& other : relations_) {
        if (other.component == relation.component && other.policy() == Policy::remove) {
            other.for_each_target(holder.slot, [&](Entity target) {
                if (target) {
                    ways.push_back(target);
                }
            });
        }
    }
    return ways;
}

/// Calls `visit(parent)` for each that would take the entity along.
template <class Visit>
void ExpiryTrial::for_each_parent(Entity entity, Visit visit) const {
    for (const Relation& relation : relations_) {
        if (relation.policy() == Policy::despawn) {
            relation.for_each_target(entity.slot, [&](Entity parent) {
                if (parent) {
                    visit(parent);
                }
            });
        }
    }
}

/// Calls `visit(reference, ways_out)` for the references by `refuse` that would stay while their
/// target goes. It moves on to the next target when that returns false.
template <class Visit>
void ExpiryTrial::for_each_outside_holder(const Cascade& cascade, Visit visit) const {
    const auto goes = [&](Entity entity) { return cascade.takes(entity.slot); };
    for (const Relation& relation : relations_) {
        if (relation.policy() != Policy::refuse) {
            continue;
        }
        const auto& index = relation.index();
        for (const Entity target : cascade.all()) {
            const auto holders = index.find(world::IndexKey::of(target));
            for (auto rank = holders.begin; rank < holders.end; ++rank) {
                const auto holder = world_.entities().handle_at(index.slot_at(rank));
                const auto ways = ways_out(relation, holder);
                if (std::ranges::none_of(ways, goes) &&
                    !visit(Held{target, &relation.rule, holder, target}, ways)) {
                    break;
                }
            }
        }
    }
}

// A holder may be on its way out itself, in a later batch or among those that are set aside. If two
// such hold each other, they can only go together.
bool ExpiryTrial::has_all_that_are_due(const Cascade& cascade) {
    const auto before = going_.size();
    for_each_outside_holder(cascade, [&](const Held& /*reference*/, std::span<const Entity> ways) {
        return std::ranges::count_if(ways, [&](Entity way) { return add_due_above(way); }) > 0;
    });
    return going_.size() == before;
}

/// Adds the due entities that would take a holder along. False if the holder surely stays.
bool ExpiryTrial::add_due_above(Entity holder) {
    bool may_go = false;
    std::vector<Entity> pending;
    const auto look_at = [&](Entity entity) {
        const auto [known, is_new] = may_go_.try_emplace(entity.slot, false);
        may_go = may_go || *known;
        pending.insert(pending.end(), is_new ? 1 : 0, entity);
    };
    look_at(holder);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way.
    for (std::size_t next = 0; next < pending.size(); ++next) {
        const Entity entity = pending[next];
        if (const auto deadline = world_.deadlines().of(entity.slot);
            deadline != world::no_deadline && deadline <= now_) {
            going_.push_back(entity);
            may_go = true;
        }
        for_each_parent(entity, look_at);
    }
    for (const Entity entity : pending) {
        *may_go_.find(entity.slot) = may_go;
    }
    return may_go;
}

bool ExpiryTrial::can_all_go(const Cascade& cascade) {
    for_each_outside_holder(cascade, [&](const Held& reference, std::span<const Entity> ways) {
        keep(cascade, reference);
        for (const Entity way : ways) {
            holds_.emplace_back(way.slot, reference.holder.slot);
            note_holds_above(way);
        }
        return false;
    });
    const auto before = held_.size();
    std::erase_if(going_, [&](Entity entity) {
        const Held* reason = staying_.find(entity.slot);
        if (reason != nullptr) {
            held_.push_back(*reason);
        }
        return reason != nullptr;
    });
    return held_.size() == before;
}

/// Notes that an entity has to stay, and so has all that it keeps from going.
void ExpiryTrial::keep(const Cascade& cascade, Held first) {
    std::vector<Entity> pending;
    const auto add = [&](Entity holder, Entity entity) {
        first.entity = entity;
        if (entity && cascade.takes(entity.slot) &&
            staying_.try_emplace(entity.slot, first).second) {
            holds_.emplace_back(holder.slot, entity.slot);
            pending.push_back(entity);
        }
    };
    add(first.holder, first.entity);
    while (!pending.empty()) {
        const Entity entity = pending.back();
        pending.pop_back();
        for (const Relation& relation : relations_) {
            if (relation.policy() == Policy::despawn ||
                (relation.policy() == Policy::refuse && ways_out(relation, entity).size() == 1)) {
                relation.for_each_target(entity.slot, [&](Entity target) { add(entity, target); });
            }
        }
    }
}

/// A holder goes, and so lets go, when any entity above it does.
void ExpiryTrial::note_holds_above(Entity holder) {
    for (std::vector pending{holder}; !pending.empty();) {
        const Entity entity = pending.back();
        pending.pop_back();
        if (noted_.insert(entity.slot)) {
            for_each_parent(entity, [&](Entity parent) {
                holds_.emplace_back(parent.slot, entity.slot);
                pending.push_back(parent);
            });
        }
    }
}

}  // namespace ecsd::commands
