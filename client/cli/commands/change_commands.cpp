#include <optional>
#include <span>
#include <vector>

#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/commands/match_change.hpp"
#include "cli/commands/partial_values.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/import/entity_template.hpp"
#include "cli/remote_world.hpp"
#include "notation/operand_text.hpp"
#include "notation/value_commands.hpp"
#include "notation/value_operand.hpp"

namespace ecsd::cli {
namespace {

std::span<const std::string> after_entity(const Arguments& arguments) {
    return std::span(arguments.operands).subspan(1);
}

Result<std::vector<ValueOperand>> parse_values(std::span<const std::string> operands,
                                               const Catalog& catalog, ValueReader reader,
                                               std::span<const OwnedValue> defaults = {}) {
    std::vector<ValueOperand> values;
    for (const auto& operand : operands) {
        auto value = parse_value_operand(operand, catalog, reader, defaults);
        ECSD_TRY(value);
        values.push_back(*std::move(value));
    }
    ECSD_TRY(check_order_of_values(values));
    gather_sets(values);
    return values;
}

/// A name alone must not wipe what an entity holds.
Result<void> check_not_bare(const ValueOperand& operand) {
    const Component& component = *operand.value.component;
    if (!operand.bare || component.kind == ComponentKind::tag) {
        return {};
    }
    const auto* reset = component.layout     ? "={} sets every field to zero"
                        : component.document ? "={} sets every field to its default"
                                             : "={} makes it empty";
    return failure(ErrorCode::invalid_argument, "{0} needs a value; {0}{1}", component.name, reset);
}

Result<Promised<std::vector<Entity>>> add_spawn(Batch& batch, RemoteWorld& world,
                                                const Arguments& arguments) {
    EntityTemplate start;
    if (!arguments.from_template.empty()) {
        auto found = find_template(world.catalog, arguments.from_template);
        ECSD_TRY(found);
        start = *std::move(found);
    }
    const auto values =
        parse_values(arguments.operands, world.catalog,
                     ValueReader(name_resolver(world.client, batch, arguments.name)), start.values);
    ECSD_TRY(values);

    std::span rest(*values);
    const auto columns = take_columns(rest);
    const auto count = arguments.how_many.value_or(1);
    const auto names = arguments.name.empty() ? Names{} : Names{arguments.name};
    const auto spawned = start.recipe == nullptr ? batch.spawn(count, columns, names, arguments.ttl)
                                                 : batch.spawn_from(*start.recipe, count, columns,
                                                                    names, arguments.ttl);
    while (!rest.empty()) {
        add_next(batch, spawned, rest, IfUnable::refuse);
    }
    return spawned;
}

Result<Promised<Applied>> add_set(Batch& batch, const Target& target,
                                  std::span<const ValueOperand> values,
                                  const Arguments& arguments) {
    const auto first = add_next(batch, target, values, if_unable(arguments));
    if (arguments.skip && !values.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "with --skip, an edit of elements must be the only value, or the others "
                       "could be set without it");
    }
    while (!values.empty()) {
        add_next(batch, target, values, IfUnable::refuse);
    }
    return first;
}

/// A failed `--if` comes before any other objection.
Result<RawRows> read_before_set(Client& client, const Target& target, const Selection& selection,
                                const Arguments& arguments) {
    auto batch = client.batch();
    expect_condition(batch, target, arguments);
    const auto rows = batch.get_raw(target, selection, if_unable(arguments));
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    return (*reply)[rows];
}

bool is_about_entity(const Error& error) {
    return error.code == ErrorCode::expectation_failed || error.code == ErrorCode::stale_handle ||
           error.code == ErrorCode::unknown_name;
}

/// False if the entity changed after it was read, so that nothing was set.
Result<bool> try_set(RemoteWorld& world, const Arguments& arguments, Output& output) {
    const auto target = parse_target(arguments.operands.front());
    ECSD_TRY(target);
    auto batch = world.client.batch();
    expect_condition(batch, *target, arguments);
    const auto values = parse_values(after_entity(arguments), world.catalog,
                                     ValueReader(name_resolver(world.client, batch)));
    ECSD_TRY(values);
    for (const auto& value : *values) {
        ECSD_TRY(check_not_bare(value));
    }

    const auto selection = selection_for_guard(*values);
    const auto first_guard = batch.size();
    if (!selection.optional.empty()) {
        const auto stored = read_before_set(world.client, *target, selection, arguments);
        ECSD_TRY(stored);
        if (report_skipped(stored->skipped, arguments, output)) {
            return true;
        }
        ECSD_TRY(guard_omitted_fields(*values, stored->chunks.at(0), batch, *target));
    }
    const auto guards_end = batch.size();

    const auto change = add_set(batch, *target, *values, arguments);
    ECSD_TRY(change);
    const auto reply = batch.execute();
    if (const auto command = reply ? std::nullopt : reply.error().command;
        command && *command >= first_guard && *command < guards_end &&
        is_about_entity(reply.error())) {
        return false;
    }
    ECSD_TRY(reply);
    report_skipped((*reply)[*change].skipped, arguments, output);
    return true;
}

Result<void> set_matches(const Arguments& arguments, Output& output) {
    const auto filter = filter_to_change("set", arguments);
    ECSD_TRY(filter);
    auto world = open_world(arguments);
    ECSD_TRY(world);
    auto batch = world->client.batch();
    const auto values = parse_values(arguments.operands, world->catalog,
                                     ValueReader(name_resolver(world->client, batch)));
    if (!values) {
        return with_entity_advice(values.error());
    }
    for (const auto& value : *values) {
        ECSD_TRY(check_not_bare(value));
    }
    const auto guards = guard_matches(*values, batch, *filter);
    ECSD_TRY(guards);

    std::span rest(*values);
    const auto change = add_next(batch, *filter, rest, IfUnable::refuse);
    if (!rest.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "with a filter, an edit of elements must be the only value, or one value "
                       "could change which entities get the next");
    }
    const auto reply = batch.execute();
    if (!reply) {
        return refusal_of(*guards, reply.error());
    }
    print_changed("Changed", (*reply)[change].count, output);
    return {};
}

Result<void> remove_from_matches(const Arguments& arguments, Output& output) {
    const auto filter = filter_to_change("remove", arguments);
    ECSD_TRY(filter);
    const auto components = component_keys(arguments.operands);
    ECSD_TRY(components);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    if (const auto known = client->describe(component_names(arguments.operands).value()); !known) {
        return with_entity_advice(known.error());
    }
    const auto applied = client->remove_raw(*filter, *components);
    ECSD_TRY(applied);
    print_changed("Changed", applied->count, output);
    return {};
}

}  // namespace

Result<void> run_spawn(const Arguments& arguments, Output& output) {
    if (const auto count = arguments.how_many.value_or(1); !arguments.name.empty() && count != 1) {
        return failure(ErrorCode::invalid_argument,
                       "a name is unique, so --name cannot go with --count {}", count);
    }
    auto world = open_world(arguments);
    ECSD_TRY(world);
    auto batch = world->client.batch();
    const auto spawned = add_spawn(batch, *world, arguments);
    ECSD_TRY(spawned);
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    for (const Entity entity : (*reply)[*spawned]) {
        output.line(to_string(entity));
    }
    return {};
}

Result<void> run_set(const Arguments& arguments, Output& output) {
    if (has_filter(arguments)) {
        return set_matches(arguments, output);
    }
    if (arguments.operands.size() == 1) {
        return too_few_operands("set", "VALUE");
    }
    auto world = open_world(arguments);
    ECSD_TRY(world);
    // The request expects what was read of omitted fields, so it fails if they change meanwhile.
    constexpr int max_attempts = 5;
    for (int attempt = 1;; ++attempt) {
        const auto done = try_set(*world, arguments, output);
        ECSD_TRY(done);
        if (*done) {
            return {};
        }
        if (attempt == max_attempts) {
            return failure(ErrorCode::expectation_failed,
                           "what the values omit changed during each of {} attempts; nothing was "
                           "applied",
                           max_attempts);
        }
    }
}

Result<void> run_remove(const Arguments& arguments, Output& output) {
    if (has_filter(arguments)) {
        return remove_from_matches(arguments, output);
    }
    if (arguments.operands.size() == 1) {
        return too_few_operands("remove", "COMPONENT");
    }
    const auto components = component_keys(after_entity(arguments));
    ECSD_TRY(components);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    return change_entity(*client, arguments, output, [&](Batch& batch, const Target& target) {
        return batch.remove_raw(target, *components, if_unable(arguments));
    });
}

Result<void> run_rename(const Arguments& arguments, Output& output) {
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    return change_entity(*client, arguments, output, [&](Batch& batch, const Target& target) {
        return batch.rename(target, arguments.operands.back(), if_unable(arguments));
    });
}

}  // namespace ecsd::cli
