#include "commands/rules/cascade.hpp"

#include <algorithm>
#include <iterator>

#include "commands/rules/unlinking.hpp"

namespace ecsd::commands {

template <class Visit>
void Cascade::for_each_holder(const world::OrderedIndex& index, Entity target, Visit visit) const {
    const auto ranks = index.find(world::IndexKey::of(target));
    work_.spend(1 + ranks.size());
    index.for_each(ranks, visit);
}

Cascade::Cascade(const world::World& world, std::span<const Entity> roots, world::Budget& work,
                 const BitSet* followed)
    : world_(world), work_(work), relations_(relations_of(world)), roots_(roots) {
    if (relations_.empty()) {
        return;
    }
    std::vector<const world::OrderedIndex*> indexes;
    for (const Relation& relation : relations_) {
        if (relation.policy() == Policy::despawn && relation.index().size() > 0 &&
            (followed == nullptr || followed->test(index_of(relation.component)))) {
            indexes.push_back(&relation.index());
        }
    }
    std::ranges::copy_if(roots, std::back_inserter(all_),
                         [&](Entity root) { return taken_.insert(root.slot); });
    // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way.
    for (std::size_t next = 0; next < all_.size(); ++next) {
        const Entity target = all_[next];
        for (const auto* index : indexes) {
            for_each_holder(*index, target, [&](std::uint32_t slot) {
                if (taken_.insert(slot)) {
                    all_.push_back(world.entities().handle_at(slot));
                    causes_.push_back(target);
                }
            });
        }
    }
    dependents_ = std::span{all_}.last(causes_.size());
}

Cascade::Losers Cascade::losers_in(const Relation& relation) const {
    Losers losers{relation};
    const auto& index = relation.index();
    FlatHashSet<std::uint32_t> seen;
    for (const Entity target : index.size() > 0 ? all_ : std::span<const Entity>{}) {
        for_each_holder(index, target, [&](std::uint32_t slot) {
            if (!takes(slot) && (relation.rule.kind == ComponentKind::value || seen.insert(slot))) {
                losers.holders.push_back(world_.entities().handle_at(slot));
                losers.causes.push_back(target);
            }
        });
    }
    return losers;
}

std::size_t Cascade::carry_out(records::RecordedTransaction& transaction,
                               world::DespawnCause cause) const {
    // In this order, since clearing a field would give back a component that has been removed.
    std::vector<Losers> losers;
    for (const Policy policy : {Policy::clear, Policy::remove}) {
        for (const Relation& relation : relations_) {
            if (relation.policy() == policy) {
                losers.push_back(losers_in(relation));
            }
        }
    }
    const auto count = transaction.despawn(roots_, cause);
    if (!dependents_.empty()) {
        transaction.despawn(dependents_, world::DespawnCause::cascade, causes_);
    }
    for (const auto& [relation, holders, causes] : losers) {
        if (holders.empty()) {
            continue;
        }
        if (relation.rule.kind == ComponentKind::value && relation.policy() == Policy::remove) {
            transaction.remove(holders, {&relation.component, 1}, causes);
        } else {
            unlink(transaction, relation, holders, causes, work_, [&](Entity target) {
                // A handle that was stale before is the request's own fault.
                return takes(target.slot) &&
                       world_.entities().generation(target.slot) == target.generation + 1;
            });
        }
    }
    return count;
}

std::vector<Entity> with_dependents(const world::World& world, std::span<const Entity> roots,
                                    world::Budget& work, const BitSet* followed) {
    std::vector<Entity> all;
    FlatHashSet<std::uint32_t> seen;
    std::ranges::copy_if(roots, std::back_inserter(all),
                         [&](Entity root) { return seen.insert(root.slot); });
    const Cascade cascade(world, roots, work, followed);
    all.insert(all.end(), cascade.dependents().begin(), cascade.dependents().end());
    return all;
}

}  // namespace ecsd::commands
