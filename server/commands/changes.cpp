#include "actions.hpp"
#include "columns.hpp"
#include "entity_name.hpp"
#include "failure.hpp"
#include "references.hpp"
#include "row_writer.hpp"
#include "targets.hpp"
#include "text.hpp"

namespace ecsd::commands {
namespace {

Result<StringsView> read_names(Context& context, const wire::Strings* strings, std::size_t count) {
    auto names = read_strings(context, strings);
    if (names && names->size() != count) {
        return failure(ErrorCode::invalid_argument, "there are {} names for {} entities",
                       names->size(), count);
    }
    return names;
}

Result<void> give_names(Context& context, std::span<const Entity> entities,
                        std::span<const std::string_view> names) {
    for (const auto name : names) {
        if (!name.empty()) {
            ECSD_TRY(check_entity_name(name));
        }
    }
    if (const auto taken = context.transaction.rename(entities, names)) {
        const auto holder = *context.world.names().find(names[*taken]);
        return failure(ErrorCode::name_taken, "the name {} is taken by {}",
                       in_quotes(names[*taken]),
                       to_string(context.world.entities().handle_at(holder)));
    }
    context.record.rename(entities, names);
    return {};
}

Error per_entity_for_filter(std::string_view what) {
    return failure(ErrorCode::invalid_argument,
                   "a filter's matches come in no promised order, so they cannot take {}", what);
}

}  // namespace

Result<void> run(Context& context, const wire::Spawn& command) {
    auto columns = Columns::read(context, command.columns());
    ECSD_TRY(columns);
    ECSD_TRY(columns->fit(context, command.count()));
    const auto entities = context.planned.subspan(context.spawned, command.count());
    context.transaction.spawn(entities, columns->values());
    context.record.spawn(entities, columns->values());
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
    write_handles(context.reply, entities);
    return {};
}

Result<void> run(Context& context, const wire::Despawn& command) {
    const auto targets = Targets::resolve(context, target_of(command));
    ECSD_TRY(targets);
    context.record.despawn(targets->entities());
    context.reply.add(context.transaction.despawn(targets->entities()));
    return {};
}

Result<void> run(Context& context, const wire::Set& command) {
    auto columns = Columns::read(context, command.columns());
    ECSD_TRY(columns);
    if (command.target_type() == wire::Target::Filter && !columns->all_uniform()) {
        return per_entity_for_filter("a value each; make the column uniform");
    }
    const auto targets = Targets::resolve(context, target_of(command, columns->prerequisites()));
    ECSD_TRY(targets);
    ECSD_TRY(columns->fit(context, targets->named()));
    columns->keep_only(*targets);
    context.transaction.set(targets->entities(), columns->values());
    context.record.set(targets->entities(), columns->values());
    context.reply.add(targets->entities().size());
    return {};
}

Result<void> run(Context& context, const wire::Remove& command) {
    const auto components = find_components(context, command.components());
    ECSD_TRY(components);
    const auto targets = Targets::resolve(context, target_of(command));
    ECSD_TRY(targets);
    context.work.spend(targets->entities().size() * components->size());
    context.transaction.remove(targets->entities(), *components);
    context.record.remove(targets->entities(), *components);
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
    context.reply.add(targets->entities().size());
    return {};
}

}  // namespace ecsd::commands
