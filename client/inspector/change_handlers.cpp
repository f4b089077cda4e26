#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "inspector/handlers.hpp"
#include "inspector/listing.hpp"
#include "inspector/messages.hpp"
#include "inspector/precondition.hpp"
#include "json/json_object.hpp"
#include "notation/collection_operand.hpp"
#include "notation/operand_text.hpp"
#include "notation/remote_names.hpp"
#include "notation/value_commands.hpp"
#include "spelling/component_path.hpp"

namespace ecsd::inspector {
namespace {

/// Values that are set together share a command, after which bounds are judged.
Result<void> add_set(World world, Batch& batch, const Target& target,
                     const std::vector<std::string>& operands) {
    ValueReader reader(cli::name_resolver(world.client, batch));
    std::vector<cli::ValueOperand> values;
    for (const auto& operand : operands) {
        auto value = cli::parse_value_operand(operand, world.catalog, reader, {});
        ECSD_TRY(value);
        values.push_back(*std::move(value));
    }
    for (std::span<const cli::ValueOperand> rest = values; !rest.empty();) {
        cli::add_next(batch, target, rest, IfUnable::refuse);
    }
    return {};
}

/// `operand` is a component's name, or a value or part of one.
Result<void> add_component(World world, Batch& batch, Entity entity, std::string_view operand) {
    const auto named = split_component_path(
        world.catalog, trimmed(operand.substr(0, operand.find_first_of("=+-["))));
    ECSD_TRY(named);
    const auto& name = named->component->name;
    batch.expect(entity, {.without = {name}});
    const bool has_value = operand.find('=') != std::string_view::npos;
    std::vector<std::string> operands;
    if (!has_value || (named->component->layout && !named->path.empty())) {
        operands.push_back(fmt::format("{}={{}}", has_value ? name : operand));
    }
    if (has_value) {
        operands.emplace_back(operand);
    }
    return add_set(world, batch, entity, operands);
}

Result<void> add_edit(World world, Batch& batch, Entity target, std::string_view action,
                      std::string_view operand) {
    if (action == "set") {
        return add_set(world, batch, target, {std::string(operand)});
    }
    if (action == "add") {
        return add_component(world, batch, target, operand);
    }
    if (action == "remove") {
        batch.remove_raw(target, {operand});
    } else if (action == "rename") {
        batch.rename(target, operand);
    } else if (action == "despawn") {
        batch.despawn(target);
    } else if (action == "erase") {
        const auto index = cli::parse_index(operand);
        ECSD_TRY(index);
        batch.erase_at(target, operand.substr(0, operand.find('[')), *index);
    } else if (action == "ttl") {
        std::optional<std::chrono::microseconds> ttl;
        if (!operand.empty() && !equal_ignoring_case(operand, "none")) {
            const auto duration = parse_duration(operand);
            ECSD_TRY(duration);
            ttl = *duration;
        }
        batch.set_ttl(target, ttl);
    } else {
        return failure(ErrorCode::invalid_argument, "there is no action {}", in_quotes(action));
    }
    return {};
}

/// An edit of a component has what was seen of it as its first line, which this takes off `body`.
Result<void> add_preconditions(World world, Batch& batch, Entity entity,
                               const http::Request& request, std::string_view& body) {
    const auto action = request["action"];
    if (action == "rename") {
        batch.expect_names(entity, request["name"]);
    }
    // Without a slack, the edit replaces any time to live.
    if (action == "ttl" && !request["slack_ms"].empty()) {
        const auto slack = cli::parse_integer("slack_ms", request["slack_ms"], 0, INT32_MAX);
        ECSD_TRY(slack);
        return expect_ttl(batch, entity, request["ttl"], std::chrono::milliseconds(*slack));
    }
    if (action != "set" && action != "erase" && action != "remove") {
        return {};
    }
    const auto end = body.find('\n');
    if (end == std::string_view::npos) {
        return failure(ErrorCode::invalid_argument, "the edit does not say what it replaces");
    }
    const auto seen = body.substr(0, end);
    body.remove_prefix(end + 1);
    if (const auto mark = seen.find_first_of("#="); mark < seen.size() && seen[mark] == '#') {
        return expect_fingerprint(world, batch, entity, seen.substr(0, mark),
                                  seen.substr(mark + 1));
    }
    const auto length = cli::parse_integer("length", request["length"], 0, UINT32_MAX);
    ECSD_TRY(length);
    return expect_value(world, batch, entity, seen, static_cast<std::uint32_t>(*length));
}

Result<Moment> move_world(Client& client, const http::Request& request) {
    if (request["step"].empty()) {
        return client.seek(request.body);
    }
    const auto count = cli::parse_integer("step", request["step"], INT32_MIN, INT32_MAX);
    ECSD_TRY(count);
    return client.step(*count);
}

}  // namespace

Result<http::Response> edit_entity(World world, const http::Request& request) {
    const auto entity = handle_of(request);
    ECSD_TRY(entity);
    auto operand = request.body;
    auto batch = world.client.batch();
    ECSD_TRY(add_preconditions(world, batch, *entity, request, operand));
    ECSD_TRY(add_edit(world, batch, *entity, request["action"], operand));
    if (request["action"] != "despawn") {
        return entity_after(world, batch, *entity, request["ranges"]);
    }
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    return json_response(JsonObject{}.number("sequence", number(reply->sequence())).finish());
}

Result<http::Response> spawn_entity(World world, const http::Request& request) {
    const auto entity =
        request.body.empty() ? world.client.spawn() : world.client.spawn_from(request.body);
    ECSD_TRY(entity);
    return json_response(JsonObject{}.text("entity", to_string(*entity)).finish());
}

Result<http::Response> seek_moment(World world, const http::Request& request) {
    const auto moment = move_world(world.client, request);
    ECSD_TRY(moment);
    return json_response(moment_json(*moment));
}

}  // namespace ecsd::inspector
