#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/invariant.hpp>

#include "access/rights.hpp"
#include "base/failure.hpp"
#include "commands/actions/actions.hpp"
#include "commands/restore/restore_plan.hpp"
#include "commands/restore/restoring.hpp"
#include "commands/restore/stored_report.hpp"
#include "commands/rights/permission.hpp"
#include "values/component_value.hpp"
#include "wire/features.hpp"

namespace ecsd::commands {
namespace {

/// The world went on while the past was read.
Result<void> check_up_to_date(const Restoring& restoring, const world::World& world) {
    const auto overtaken = [](std::string_view by) {
        return failure(ErrorCode::not_applied,
                       "while the past was being read, {}; nothing was restored, so try again", by);
    };
    const PastFamily& family = restoring.family;
    for (const auto& member : family.members) {
        const Entity latest = family.latest(member.past);
        if (member.fate == PastFamily::Fate::alive) {
            if (!world.entities().contains(latest)) {
                return overtaken(to_string(latest) + " was despawned");
            }
        } else if (restoring.recent.may_have_come_back(latest, family.read_until)) {
            return overtaken("another restore ran");
        }
        for (const auto& value : member.values) {
            if (!world.catalog().contains(value.component)) {
                return overtaken("the schema was migrated");
            }
        }
    }
    return {};
}

world::Values whole_values(const Component& component, const PastFamily::Value& value) {
    return {.component = component.id,
            .size = component.is_variable() ? 0 : component.size(),
            .uniform = true,
            .data = value.bytes,
            .capacities = world::Numbers<std::uint32_t>::unless_zero(value.capacity)};
}

void revive(Context& context, const RestorePlan::Target& target) {
    std::vector<world::Values> values;
    values.reserve(target.values.size());
    for (const auto& value : target.values) {
        values.push_back(whole_values(context.world.catalog()[value.component], value));
    }
    context.transaction.spawn({&target.entity, 1}, values);
}

void revert(Context& context, const RestorePlan::Target& target, RestoredEntity& line) {
    const world::World& world = context.world;
    const auto slot = target.entity.slot;
    BitSet had;
    std::vector<world::Values> written;
    OwnedValue now;
    for (const auto& value : target.values) {
        const Component& component = world.catalog()[value.component];
        had.set(index_of(component.id));
        bool differs = !world.has(slot, component.id);
        if (!differs) {
            world.read(slot, component, now);
            differs = now.bytes != value.bytes || now.capacity != value.capacity;
        }
        if (differs) {
            line.changed.push_back(component.name);
        }
        // The journal may not have a sampled value yet, even if it is the right one.
        if (differs || world.catalog().is_sampled(component.id)) {
            written.push_back(whole_values(component, value));
        }
    }
    std::vector<ComponentId> gained;
    world.for_each_component(slot, [&](ComponentId component) {
        if (!had.test(index_of(component))) {
            gained.push_back(component);
        }
    });
    std::ranges::sort(gained);
    for (const auto component : gained) {
        line.removed.push_back(world.catalog()[component].name);
    }
    if (!gained.empty()) {
        context.transaction.remove({&target.entity, 1}, gained);
    }
    if (!written.empty()) {
        context.transaction.set({&target.entity, 1}, written);
    }
}

void note_change(RestoredEntity& line, const char* what) {
    if (line.outcome != RestoredEntity::Outcome::revived) {
        line.changed.emplace_back(what);
    }
}

/// All at once, so that members can swap theirs.
void restore_names(Context& context, RestorePlan& plan) {
    std::vector<Entity> entities;
    std::vector<std::string_view> names;
    for (const auto& target : plan.targets) {
        if (context.world.names().of(target.entity.slot) != target.name) {
            entities.push_back(target.entity);
            names.emplace_back(target.name);
            note_change(plan.report.entities[target.place], "@name");
        }
    }
    invariant(entities.empty() || !context.transaction.rename(entities, names),
              "a restore gives only names that are free");
}

Result<void> restore_ttls(Context& context, const PastFamily& family, RestorePlan& plan) {
    using world::WorldTime;
    std::vector<Entity> entities;
    std::vector<WorldTime> deadlines;
    for (const auto& target : plan.targets) {
        const WorldTime left{family.members[target.place].ttl_us};
        const auto deadline =
            left < WorldTime{} ? world::no_deadline : std::max(context.now + left, WorldTime{1});
        if (context.world.deadlines().of(target.entity.slot) != deadline) {
            entities.push_back(target.entity);
            deadlines.push_back(deadline);
            note_change(plan.report.entities[target.place], "@ttl");
        }
    }
    if (!entities.empty()) {
        ECSD_TRY(check_right(context, access::Right::despawn, "a restore of a time to live"));
        context.transaction.set_deadlines(entities, world::Numbers<WorldTime>::of(deadlines));
    }
    return {};
}

}  // namespace

Result<void> run(Context& context, const wire::Restore& command) {
    using Outcome = RestoredEntity::Outcome;
    if (context.restoring == nullptr) {
        return context.is_last_command && context.reply.command() == 0
                   ? missing_feature(journal_feature)
                   : failure(ErrorCode::invalid_argument,
                             "Restore must be its request's only command");
    }
    Restoring& restoring = *context.restoring;
    const PastFamily& family = restoring.family;
    ECSD_TRY(check_up_to_date(restoring, context.world));
    auto plan = RestorePlan::make(family, command.take_back(), context.world, context.planned,
                                  context.work);
    ECSD_TRY(plan);
    restoring.is_dry_run = plan->report.dry_run = command.dry_run();

    for (const auto& target : plan->targets) {
        auto& line = plan->report.entities[target.place];
        if (line.outcome == Outcome::revived) {
            revive(context, target);
            restoring.revived.push_back(family.latest(line.past));
        } else {
            revert(context, target, line);
        }
    }
    context.spawned = restoring.revived.size();
    context.transaction.revive(context.planned.first(context.spawned), restoring.revived);
    restore_names(context, *plan);
    ECSD_TRY(restore_ttls(context, family, *plan));

    for (auto& line : plan->report.entities) {
        if (!line.changed.empty() || !line.removed.empty()) {
            line.outcome = Outcome::reverted;
        } else if (line.outcome == Outcome::revived && command.dry_run()) {
            line.present = {};
        }
    }
    write_report(context.reply, plan->report);
    return {};
}

}  // namespace ecsd::commands
