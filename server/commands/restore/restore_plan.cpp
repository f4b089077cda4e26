#include "commands/restore/restore_plan.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "commands/actions/references.hpp"
#include "commands/restore/belongings.hpp"
#include "commands/rules/cascade.hpp"
#include "types/rules.hpp"
#include "values/value_handles.hpp"

namespace ecsd::commands {
namespace {

class RestorePlanner {
public:
    RestorePlanner(const PastFamily& family, const world::World& world, world::Budget& work)
        : family_(family),
          world_(world),
          work_(work),
          belongings_(
              world, family.members, [&](Entity past) { return family.latest(past); }, work) {
        plan_.report = family.report;
    }

    Result<RestorePlan> plan(bool takes_back, std::span<const Entity> fresh) && {
        choose_targets(takes_back, fresh);
        ECSD_TRY(check_root_stays_outside());
        list_acquired();
        for (auto& target : plan_.targets) {
            for (auto& value : target.values) {
                rewire(target.place, value);
            }
        }
        choose_names();
        return std::move(plan_);
    }

private:
    using Outcome = RestoredEntity::Outcome;
    using Kind = RestoreRemark::Kind;
    using Fate = PastFamily::Fate;

    void choose_targets(bool takes_back, std::span<const Entity> fresh) {
        for (const auto& member : family_.members) {
            const auto place = plan_.report.entities.size();
            auto& line = plan_.report.entities.emplace_back(
                RestoredEntity{.past = member.past, .name = member.name});
            const bool is_alive = member.fate == Fate::alive;
            line.present = is_alive ? family_.latest(member.past) : Entity{};
            const bool has_strayed = is_alive ? belongings_.has_changed_hands(line.present)
                                              : member.fate == Fate::strayed;
            if (has_strayed) {
                line.holders =
                    is_alive ? belongings_.holders_of(line.present) : member.last_holders;
            }
            places_[member.past] = place;
            // To name the root is to ask for it.
            if (has_strayed && !takes_back && place != 0) {
                line.outcome = is_alive ? Outcome::elsewhere : Outcome::gone;
                nearest_restored_.push_back(nearest_restored_[member.holder]);
                continue;
            }
            line.taken_back = has_strayed;
            if (!is_alive) {
                line.outcome = Outcome::revived;
                line.present = fresh.front();
                fresh = fresh.subspan(1);
            }
            nearest_restored_.push_back(place);
            restored_.insert(line.present);
            plan_.targets.push_back({place, line.present, member.values, member.name});
        }
    }

    /// All that will depend on the root and is no member. It may be inside one that is taken back.
    void list_acquired() {
        FlatHashSet<Entity> members;
        std::vector<Entity> alive;
        for (const auto& line : plan_.report.entities) {
            members.insert(line.present);
            if (line.outcome == Outcome::unchanged) {
                alive.push_back(line.present);
            }
        }
        std::size_t count = 0;
        for (const Entity entity : with_dependents(world_, alive, work_)) {
            if (members.contains(entity)) {
                continue;
            }
            if (++count > max_listed_in_report) {
                ++plan_.report.unlisted;
                continue;
            }
            plan_.report.entities.push_back({.outcome = Outcome::acquired,
                                             .present = entity,
                                             .name = std::string(world_.names().of(entity.slot)),
                                             .holders = belongings_.holders_of(entity)});
        }
    }

    /// Two bags inside each other would be lost to their owner.
    Result<void> check_root_stays_outside() const {
        const Anchors anchors(world_);
        const auto& root = family_.members.front();
        for (const Entity anchor : root.anchors) {
            const Entity holder = family_.latest(anchor);
            // A circle that is there already is not the restore's doing.
            if (places_.contains(anchor) || !world_.entities().contains(holder) ||
                (belongings_.holds(holder) && !plan_.report.entities.front().taken_back)) {
                continue;
            }
            FlatHashSet<Entity> seen;
            for (std::vector<Entity> next{holder}; !next.empty();) {
                const Entity outer = next.back();
                next.pop_back();
                work_.spend(1);
                if (restored_.contains(outer)) {
                    return failure(ErrorCode::invalid_argument,
                                   "{} was inside {}, which would in turn be inside it; move or "
                                   "restore that first",
                                   to_string(root.past), label_with_name(world_, holder));
                }
                if (seen.insert(outer)) {
                    std::ranges::copy(anchors.of(outer), std::back_inserter(next));
                }
            }
        }
        return {};
    }

    void rewire(std::size_t place, PastFamily::Value& value) {
        const Component& component = world_.catalog()[value.component];
        work_.spend(1 + value.bytes.size() / compared_bytes_per_row);
        if (!has_handles(component)) {
            return;
        }
        const bool is_collection = component.kind == ComponentKind::collection;
        std::vector<Entity> kept;
        bool closes_gaps = false;
        for_each_handle(component, value.bytes, [&](std::byte* at) {
            work_.spend(1);
            const auto offset = static_cast<std::uint32_t>(at - value.bytes.data());
            const Rule* rule = world_.catalog().rules(component.id).at(is_collection ? 0 : offset);
            const auto policy = rule != nullptr ? rule->policy : std::nullopt;
            const auto past = load<Entity>(at);
            const Entity now = past ? follow(place, component, policy, past) : past;
            store(at, now);
            // As a cascade would have left it.
            closes_gaps = is_collection && policy && policy != Policy::clear;
            if (closes_gaps && (now || !past)) {
                kept.push_back(now);
            }
        });
        if (closes_gaps) {
            const auto bytes = std::as_bytes(std::span{kept});
            value.bytes.assign(bytes.begin(), bytes.end());
        }
    }

    /// What a member's link of the moment is to be.
    Entity follow(std::size_t place, const Component& component, std::optional<Policy> policy,
                  Entity past) {
        const auto remark = [&](Kind kind, Entity other, const std::string& text) {
            add_remark(plan_.report, {kind, family_.members[place].past, component.name, other,
                                      fmt::format("{} {}", component.name, text)});
        };
        const auto* found = places_.find(past);
        if (found == nullptr) {
            if (world_.entities().contains(family_.latest(past))) {
                return family_.latest(past);
            }
            remark(Kind::dead_link, past,
                   fmt::format("loses its link to {}, which is dead", to_string(past)));
            return {};
        }
        const auto other = *found;
        const auto& nearest = plan_.report.entities[nearest_restored_[other]];
        if (nearest_restored_[other] == other) {
            return nearest.present;
        }
        if (policy == Policy::despawn && family_.members[place].holder == other) {
            remark(Kind::moved, nearest.past,
                   fmt::format("points at {} in place of {}, which has changed hands",
                               to_string(nearest.past), to_string(past)));
            return nearest.present;
        }
        remark(Kind::left_link, past,
               fmt::format("loses its link to {}, which has changed hands", to_string(past)));
        return {};
    }

    /// One whose name is taken keeps the one that it has, unless another member wants that.
    void choose_names() {
        const auto& names = world_.names();
        std::set<std::string_view> wanted;
        for (const auto& target : plan_.targets) {
            wanted.insert(family_.members[target.place].name);
        }
        for (auto& target : plan_.targets) {
            const auto slot = target.name.empty() ? std::nullopt : names.find(target.name);
            const Entity holder = slot ? world_.entities().handle_at(*slot) : Entity{};
            if (!holder || restored_.contains(holder)) {
                continue;
            }
            add_remark(plan_.report,
                       {.kind = Kind::name_taken,
                        .entity = family_.members[target.place].past,
                        .other = holder,
                        .text = fmt::format("does without the name {}, which {} has now",
                                            in_quotes(target.name), to_string(holder))});
            const auto own = world_.entities().contains(target.entity)
                                 ? names.of(target.entity.slot)
                                 : std::string_view{};
            target.name = wanted.contains(own) ? std::string_view{} : own;
        }
    }

    const PastFamily& family_;
    const world::World& world_;
    world::Budget& work_;
    Belongings belongings_;
    RestorePlan plan_;
    /// Of the members, by their handles at the moment.
    FlatHashMap<Entity, std::size_t> places_;
    /// For each member: its own place if it is put back, or else that of its nearest holder that
    /// is.
    std::vector<std::size_t> nearest_restored_;
    /// By the handles that they are to have.
    FlatHashSet<Entity> restored_;
};

}  // namespace

Result<RestorePlan> RestorePlan::make(const PastFamily& family, bool takes_back,
                                      const world::World& world, std::span<const Entity> fresh,
                                      world::Budget& work) {
    return RestorePlanner(family, world, work).plan(takes_back, fresh);
}

}  // namespace ecsd::commands
