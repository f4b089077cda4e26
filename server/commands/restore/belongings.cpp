#include "commands/restore/belongings.hpp"

#include <algorithm>
#include <set>
#include <string>

#include <ecsd/flat_hash_map.hpp>

#include "commands/rules/cascade.hpp"

namespace ecsd::commands {

Anchors::Anchors(const world::World& world) {
    for (const Relation& relation : relations_of(world)) {
        if (relation.policy() == Policy::despawn) {
            relations_.push_back(relation);
        }
    }
}

std::vector<Entity> Anchors::of(Entity entity) const {
    std::vector<Entity> anchors;
    for (const Relation& relation : relations_) {
        relation.for_each_target(entity.slot, [&](Entity target) {
            if (target) {
                anchors.push_back(target);
            }
        });
    }
    return anchors;
}

Belongings::Belongings(const world::World& world, std::span<const PastFamily::Member> members,
                       const Follow& follow, world::Budget& work)
    : world_(world), anchors_(world), root_(follow(members.front().past)) {
    if (!world.entities().contains(root_)) {
        return;
    }
    const auto old_anchors = [&](const PastFamily::Member& member) {
        std::set<Entity> alive;
        for (const Entity anchor : member.anchors) {
            if (world.entities().contains(follow(anchor))) {
                alive.insert(follow(anchor));
            }
        }
        return alive;
    };
    const auto root_anchors = anchors_.of(root_);
    has_root_moved_ =
        old_anchors(members.front()) != std::set(root_anchors.begin(), root_anchors.end());

    const auto dependents = with_dependents(world, {&root_, 1}, work);
    FlatHashMap<Entity, std::vector<Entity>> contents;
    for (const Entity dependent : dependents) {
        contents[dependent];
    }
    FlatHashSet<Entity> strays;
    for (const auto& member : members.subspan(1)) {
        const Entity entity = follow(member.past);
        const auto old = old_anchors(member);
        const auto is_foreign = [&](Entity anchor) {
            return !contents.contains(anchor) && !old.contains(anchor);
        };
        if (contents.contains(entity) && std::ranges::any_of(anchors_.of(entity), is_foreign)) {
            strays.insert(entity);
        }
    }
    for (const Entity dependent : dependents) {
        for (const Entity anchor : anchors_.of(dependent)) {
            work.spend(1);
            if (contents.contains(anchor) && !strays.contains(dependent)) {
                contents[anchor].push_back(dependent);
            }
        }
    }

    std::vector<Entity> found{root_};
    held_.insert(root_);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way.
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const Entity inner : contents[found[next]]) {
            if (held_.insert(inner)) {
                found.push_back(inner);
            }
        }
    }
}

std::vector<NamedEntity> Belongings::holders_of(Entity entity) const {
    std::vector<NamedEntity> holders;
    for (Entity inner = entity; holders.size() < max_holders;) {
        const auto anchors = anchors_.of(inner);
        if (anchors.empty()) {
            break;
        }
        // Of several, the one to show is the one that has taken it away.
        const auto foreign =
            std::ranges::find_if(anchors, [&](Entity anchor) { return !held_.contains(anchor); });
        inner = foreign != anchors.end() && !held_.contains(inner) ? *foreign : anchors.front();
        if (inner == entity || std::ranges::count(holders, inner, &NamedEntity::handle) > 0) {
            break;
        }
        holders.push_back({inner, std::string(world_.names().of(inner.slot))});
    }
    return holders;
}

}  // namespace ecsd::commands
