#include <algorithm>
#include <array>
#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/columns.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"
#include "commands/replies/handle_rows.hpp"
#include "commands/rights/permission.hpp"
#include "commands/rules/cascade.hpp"
#include "spelling/entity_name.hpp"
#include "values/template_values.hpp"

namespace ecsd::commands {
namespace {

Result<void> give_names(Context& context, std::span<const Entity> entities,
                        std::span<const std::string_view> names) {
    for (const auto name : names) {
        if (name.size() > context.limits.name_bytes) {
            return failure(ErrorCode::limit_exceeded,
                           "the name {} has {} bytes; the limit is {} (--max-name-bytes)",
                           in_quotes(name), name.size(), context.limits.name_bytes);
        }
        if (!name.empty()) {
            ECSD_TRY(check_names_right(context));
            ECSD_TRY(check_entity_name(name));
        }
    }
    if (const auto taken = context.transaction.rename(entities, names)) {
        const auto holder = *context.world.names().find(names[*taken]);
        return failure(ErrorCode::name_taken, "the name {} is taken by {}",
                       in_quotes(names[*taken]),
                       to_string(context.world.entities().handle_at(holder)));
    }
    return {};
}

using world::WorldTime;
using Ttls = world::Numbers<std::int64_t>;

Result<void> check_ttls(const Context& context, Ttls ttls, std::size_t entities) {
    ECSD_TRY(check_one_or_each(ttls.size(), entities, "times to live"));
    for (std::size_t i = 0; i < ttls.size(); ++i) {
        if (ttls[i] < -1) {
            return failure(ErrorCode::invalid_argument,
                           "a time to live cannot be {} microseconds; -1 means none", ttls[i]);
        }
        if (ttls[i] >= 0 && !context.rights.may.has(access::Right::despawn)) {
            return check_right(context, access::Right::despawn, "a time to live");
        }
        if (ttls[i] > max_ttl_us) {
            return failure(ErrorCode::limit_exceeded, "a time to live is at most a thousand years");
        }
    }
    return {};
}

void give_ttls(Context& context, std::span<const Entity> entities, Ttls ttls) {
    std::vector<WorldTime> deadlines(ttls.size(), world::no_deadline);
    for (std::size_t i = 0; i < ttls.size(); ++i) {
        if (ttls[i] >= 0) {
            deadlines[i] = std::max(context.now + WorldTime{ttls[i]}, WorldTime{1});
        }
    }
    context.work.spend(entities.size());
    context.transaction.set_deadlines(entities, world::Numbers<WorldTime>::of(deadlines));
}

Result<std::vector<OwnedValue>> initial_values(Context& context, const wire::ComponentRef* ref) {
    if (ref == nullptr) {
        return std::vector<OwnedValue>{};
    }
    const auto recipe = find_template(context, ref);
    ECSD_TRY(recipe);
    TemplateResolver resolver(context.world.catalog());
    auto values = resolver.values_of(**recipe);
    context.work.spend(resolver.work());
    return values;
}

}  // namespace

Result<void> run(Context& context, const wire::Spawn& command) {
    const auto initial = initial_values(context, command.from_template());
    ECSD_TRY(initial);
    Columns columns(context, Use::write);
    ECSD_TRY(initial->empty() ? columns.add(command.columns())
                              : columns.add_over(*initial, command.columns()));
    context.patience.allow_for_values(
        command.count() * (1 + std::min(columns.values().size(), context.world.catalog().size())));
    ECSD_TRY(columns.fit(command.count()));
    if (Error why; !columns.overflowing(command.count(), why).empty()) {
        return why;
    }
    const auto entities = context.planned.subspan(context.spawned, command.count());
    context.transaction.spawn(entities, columns.values());
    context.spawned += entities.size();

    if (command.names() != nullptr) {
        const auto names = read_names(context, command.names(), entities.size());
        ECSD_TRY(names);
        std::vector<Entity> named;
        std::vector<std::string_view> given;
        for (std::size_t i = 0; i < entities.size(); ++i) {
            if (!(*names)[i].empty()) {
                named.push_back(entities[i]);
                given.push_back((*names)[i]);
            }
        }
        ECSD_TRY(give_names(context, named, given));
    }
    if (const auto ttls = read_numbers(context, command.ttls_us()); !ttls.empty()) {
        ECSD_TRY(check_ttls(context, ttls, entities.size()));
        give_ttls(context, entities, ttls);
    }
    write_handles(context.reply, entities);
    return {};
}

// A client may split a long list into several commands, and that must not turn a child that comes
// after its parent into a stale handle.
Result<void> run(Context& context, const wire::Despawn& command) {
    auto spec = target_of(command);
    spec.takes_cascaded = true;
    const auto targets = Targets::resolve(context, spec);
    ECSD_TRY(targets);
    targets->report_skipped(context.reply);
    auto live = targets->entities();
    std::size_t gone_already = 0;
    std::vector<Entity> others;
    if (!context.cascaded.empty()) {
        for (const Entity entity : live) {
            if (context.world.entities().contains(entity)) {
                others.push_back(entity);
            } else if (context.cascaded.erase(entity)) {
                ++gone_already;
            }
        }
        live = others;
    }
    const Cascade cascade(context.world, live, context.work);
    if (!context.is_last_command) {
        for (const Entity dependent : cascade.dependents()) {
            context.cascaded.insert(dependent);
            if (const auto name = context.world.names().of(dependent.slot); !name.empty()) {
                context.cascaded_names[std::string(name)] = dependent;
            }
        }
    }
    context.reply.add(gone_already +
                      cascade.carry_out(context.transaction, world::DespawnCause::request));
    return {};
}

Result<void> run(Context& context, const wire::Set& command) {
    Columns columns(context, Use::write);
    ECSD_TRY(columns.add(command.columns()));
    if (command.target_type() == wire::Target::Filter && !columns.all_uniform()) {
        return per_entity_for_filter("a value each; make the column uniform");
    }
    auto targets = Targets::resolve(context, target_of(command, columns.prerequisites()));
    ECSD_TRY(targets);
    ECSD_TRY(columns.fit(targets->named()));
    columns.drop(targets->skipped_places());
    Error why;
    const auto overflowing = columns.overflowing(targets->entities().size(), why);
    if (!overflowing.empty() && !command.skip()) {
        return why;
    }
    targets->skip(overflowing, std::array{ErrorCode::collection_full});
    columns.drop(overflowing);
    targets->report_skipped(context.reply);
    context.transaction.set(targets->entities(), columns.values());
    context.reply.add(targets->entities().size());
    return {};
}

Result<void> run(Context& context, const wire::Remove& command) {
    const auto components = find_components(context, command.components(), Use::write);
    ECSD_TRY(components);
    const auto targets = Targets::resolve(context, target_of(command));
    ECSD_TRY(targets);
    targets->report_skipped(context.reply);
    context.work.spend(targets->entities().size() * components->size());
    context.transaction.remove(targets->entities(), *components);
    context.reply.add(targets->entities().size());
    return {};
}

Result<void> run(Context& context, const wire::Rename& command) {
    if (command.target_type() == wire::Target::Filter) {
        return per_entity_for_filter("names");
    }
    const auto targets = Targets::resolve(context, target_of(command));
    ECSD_TRY(targets);
    const auto names = read_names(context, command.names(), targets->named());
    ECSD_TRY(names);
    std::vector<std::string_view> kept;
    targets->for_each_index([&](std::size_t index) { kept.push_back((*names)[index]); });
    ECSD_TRY(give_names(context, targets->entities(), kept));
    targets->report_skipped(context.reply);
    context.reply.add(targets->entities().size());
    return {};
}

Result<void> run(Context& context, const wire::SetTtl& command) {
    const auto ttls = read_numbers(context, command.ttls_us());
    if (command.target_type() == wire::Target::Filter && ttls.size() > 1) {
        return per_entity_for_filter("a time to live each");
    }
    const auto targets = Targets::resolve(context, target_of(command));
    ECSD_TRY(targets);
    ECSD_TRY(check_ttls(context, ttls, targets->named()));
    records::Scratch scratch(context.world.memory());
    give_ttls(context, targets->entities(), scratch.without(ttls, targets->skipped_places()));
    targets->report_skipped(context.reply);
    context.reply.add(targets->entities().size());
    return {};
}

}  // namespace ecsd::commands
