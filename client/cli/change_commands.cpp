#include <span>
#include <vector>

#include "commands.hpp"
#include "failure.hpp"
#include "json_object.hpp"
#include "remote_world.hpp"
#include "table.hpp"
#include "value_operand.hpp"

namespace ecsd::cli {
namespace {

std::span<const std::string> after_entity(const Arguments& arguments) {
    return std::span(arguments.operands).subspan(1);
}

/// A name in a handle field is looked up at once, and `batch` is made to expect that the entity is
/// still alive. `own_name` stands for the first entity that the batch spawns.
Result<std::vector<ValueOperand>> parse_values(std::span<const std::string> operands,
                                               RemoteWorld& world, Batch& batch,
                                               std::string_view own_name = {}) {
    ValueReader reader([&](const EntityReference& reference) -> Result<Entity> {
        if (reference.name.empty()) {
            return reference.handle;
        }
        if (reference.name == own_name) {
            return pending_entity(0);
        }
        const auto rows = world.client.get_raw(reference.name, {});
        ECSD_TRY(rows);
        const Entity entity = rows->chunks.at(0).entities.front();
        batch.expect(entity);
        return entity;
    });
    std::vector<ValueOperand> values;
    for (const auto& operand : operands) {
        auto value = parse_value_operand(operand, world.catalog, reader);
        ECSD_TRY(value);
        values.push_back(*std::move(value));
    }
    return values;
}

std::vector<Column> columns_of(const std::vector<ValueOperand>& values) {
    std::vector<Column> columns;
    columns.reserve(values.size());
    for (const auto& value : values) {
        columns.push_back(Column::all(*value.component, value.bytes, value.path));
    }
    return columns;
}

void expect_condition(Batch& batch, const Target& target, const Arguments& arguments) {
    if (!arguments.condition.empty()) {
        batch.expect(target, {.where = arguments.condition});
    }
}

/// Runs what `add` puts in the batch, on the first operand and under `--if`.
template <class Add>
Result<void> change_entity(const Arguments& arguments, Batch batch, Add add) {
    const auto target = parse_target(arguments.operands.front());
    ECSD_TRY(target);
    expect_condition(batch, *target, arguments);
    ECSD_TRY(add(batch, *target));
    ECSD_TRY(batch.execute());
    return {};
}

/// A command targets handles or names, so a mix takes two.
struct MixedTargets {
    std::vector<Entity> handles;
    std::vector<std::string_view> names;
};

Result<MixedTargets> parse_targets(const std::vector<std::string>& operands) {
    MixedTargets targets;
    for (const auto& operand : operands) {
        const auto reference = parse_reference(operand);
        ECSD_TRY(reference);
        if (reference->name.empty()) {
            targets.handles.push_back(reference->handle);
        } else {
            targets.names.push_back(reference->name);
        }
    }
    return targets;
}

void print_skipped(const MixedTargets& targets, const Applied& by_handle, const Applied& by_name,
                   Output& output) {
    Table table({"SKIPPED", "REASON"});
    const auto print = [&](std::string_view entity, ErrorCode reason) {
        if (output.wants_json()) {
            output.line(
                JsonObject{}.text("skipped", entity).text("reason", to_string(reason)).finish());
        } else {
            table.add({std::string(entity), std::string(to_string(reason))});
        }
    };
    for (const auto& skipped : by_handle.skipped) {
        print(to_string(targets.handles.at(skipped.index)), skipped.reason);
    }
    for (const auto& skipped : by_name.skipped) {
        print(targets.names.at(skipped.index), skipped.reason);
    }
    table.print(output);
}

}  // namespace

Result<void> run_spawn(const Arguments& arguments, Output& output) {
    const auto count = arguments.spawn_count.value_or(1);
    if (!arguments.name.empty() && count != 1) {
        return failure(ErrorCode::invalid_argument,
                       "a name is unique, so --name cannot go with --count {}", count);
    }
    auto world = open_world(arguments);
    ECSD_TRY(world);
    auto batch = world->client.batch();
    const auto values = parse_values(arguments.operands, *world, batch, arguments.name);
    ECSD_TRY(values);
    const auto spawned = batch.spawn(count, columns_of(*values),
                                     arguments.name.empty() ? Names{} : Names{arguments.name});
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    for (const Entity entity : (*reply)[spawned]) {
        output.line(to_string(entity));
    }
    return {};
}

Result<void> run_set(const Arguments& arguments, Output& /*output*/) {
    auto world = open_world(arguments);
    ECSD_TRY(world);
    const auto add = [&](Batch& batch, const Target& target) -> Result<void> {
        const auto values = parse_values(after_entity(arguments), *world, batch);
        ECSD_TRY(values);
        for (const auto& value : *values) {
            if (value.bare && value.component->layout) {
                return failure(ErrorCode::invalid_argument,
                               "{0} needs a value; {0}={{}} sets every field to zero",
                               value.component->name);
            }
        }
        batch.set(target, columns_of(*values));
        return {};
    };
    return change_entity(arguments, world->client.batch(), add);
}

Result<void> run_remove(const Arguments& arguments, Output& /*output*/) {
    const auto components = component_keys(after_entity(arguments));
    ECSD_TRY(components);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    return change_entity(arguments, client->batch(), [&](Batch& batch, const Target& target) {
        batch.remove_raw(target, *components);
        return Result<void>{};
    });
}

Result<void> run_rename(const Arguments& arguments, Output& /*output*/) {
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    return change_entity(arguments, client->batch(), [&](Batch& batch, const Target& target) {
        batch.rename(target, arguments.operands.back());
        return Result<void>{};
    });
}

Result<void> run_despawn(const Arguments& arguments, Output& output) {
    if (arguments.skip && !arguments.condition.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "--if needs every entity to exist, so it cannot go with --skip");
    }
    const auto targets = parse_targets(arguments.operands);
    ECSD_TRY(targets);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);

    auto batch = client->batch();
    expect_condition(batch, targets->handles, arguments);
    expect_condition(batch, targets->names, arguments);
    const auto if_unable = arguments.skip ? IfUnable::skip : IfUnable::refuse;
    const auto by_handle = batch.despawn(targets->handles, if_unable);
    const auto by_name = batch.despawn(targets->names, if_unable);
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    print_skipped(*targets, (*reply)[by_handle], (*reply)[by_name], output);
    return {};
}

}  // namespace ecsd::cli
