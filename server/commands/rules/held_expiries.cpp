#include "commands/rules/held_expiries.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include <fmt/format.h>

#include <ecsd/small_list.hpp>

#include "commands/actions/references.hpp"
#include "commands/rules/expiry_trial.hpp"

namespace ecsd::commands {

HeldExpiries::Verdict HeldExpiries::judge(std::vector<Entity> due, world::WorldTime now) {
    forget_those_that_went();
    // Those that wait for a due entity can go with it.
    for (std::size_t i = 0, given = due.size(); i < given && !holds_.empty(); ++i) {
        wake(due[i].slot, due);
    }
    const ExpiryTrial trial(world_, std::move(due), now);
    holds_.insert(trial.holds().begin(), trial.holds().end());
    std::vector<const ExpiryTrial::Held*> news;
    for (const auto& held : trial.held()) {
        if (is_news(held.entity)) {
            news.push_back(&held);
        }
    }
    Verdict verdict{{trial.going().begin(), trial.going().end()}};
    if (!news.empty()) {
        const auto& [entity, rule, holder, target] = *news.front();
        verdict.warning = fmt::format(
            "the expiry of {} is set aside until it can go: {} of {} points at {}, and its policy "
            "is refuse{}",
            label_with_name(world_, entity), rule->path, label_with_name(world_, holder),
            target == entity ? "it"
                             : label_with_name(world_, target) + ", which would have to go too",
            news.size() > 1 ? fmt::format("; {} more are set aside too", news.size() - 1) : "");
    }
    for (const auto& held : trial.held()) {
        world_.set_expiry_aside(held.entity.slot, true);
    }
    for (const Entity entity : verdict.going) {
        told_.erase(entity);
        world_.set_expiry_aside(entity.slot, false);
    }
    return verdict;
}

bool HeldExpiries::is_news(Entity held) {
    const auto deadline = world_.deadlines().of(held.slot);
    return std::exchange(told_[held], deadline) != deadline;
}

// A request may have despawned them. To look only once the list has doubled takes no time in all.
void HeldExpiries::forget_those_that_went() {
    if (world_.deadlines().aside_count() == 0) {
        holds_.clear();
    }
    if (told_.size() <= 2 * told_and_alive_) {
        return;
    }
    FlatHashMap<Entity, world::WorldTime> alive;
    for (const auto& [entity, deadline] : told_) {
        if (world_.entities().contains(entity)) {
            alive[entity] = deadline;
        }
    }
    told_ = std::move(alive);
    told_and_alive_ = told_.size();
}

void HeldExpiries::note(const world::RuledChanges& changes) noexcept {
    if (world_.deadlines().aside_count() == 0) {
        return;
    }
    try {
        std::vector<Entity> woken;
        for (const auto& change : changes.all()) {
            if (change.kind == world::RuledChanges::Kind::redefined ||
                !world_.catalog().contains(change.component)) {
                wake_all();
                return;
            }
            const auto is_changed_relation = [&](const Rule& rule) {
                return rule.policy && change.part.overlaps(rule.field);
            };
            if (std::ranges::any_of(world_.catalog().rules(change.component).fields,
                                    is_changed_relation)) {
                std::ranges::for_each(changes.slots_of(change),
                                      [&](auto slot) { wake(slot, woken); });
            }
        }
    } catch (const std::bad_alloc&) {
        wake_all();
    }
}

void HeldExpiries::wake(std::uint32_t changed, std::vector<Entity>& woken) {
    for (SmallList<std::uint32_t, 8> pending{changed}; !pending.empty();) {
        const auto slot = pending.back();
        pending.pop_back();
        if (world_.deadlines().is_aside(slot)) {
            woken.push_back(world_.entities().handle_at(slot));
            world_.set_expiry_aside(slot, false);
        }
        for (auto hold = holds_.lower_bound({slot, 0}); hold != holds_.end() && hold->first == slot;
             hold = holds_.erase(hold)) {
            pending.push_back(hold->second);
        }
    }
}

void HeldExpiries::wake_all() noexcept {
    holds_.clear();
    for (std::uint32_t slot = 0; world_.deadlines().aside_count() > 0; ++slot) {
        world_.set_expiry_aside(slot, false);
    }
}

}  // namespace ecsd::commands
