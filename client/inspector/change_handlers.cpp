#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "collection_operand.hpp"
#include "duration.hpp"
#include "failure.hpp"
#include "handlers.hpp"
#include "json_object.hpp"
#include "messages.hpp"
#include "operand_text.hpp"
#include "remote_names.hpp"
#include "text.hpp"
#include "value_commands.hpp"

namespace ecsd::inspector {
namespace {

Result<void> add_set(World world, Batch& batch, const Target& target, std::string_view operand) {
    ValueReader reader(cli::name_resolver(world.client, batch));
    const auto value = cli::parse_value_operand(operand, world.catalog, reader, {});
    ECSD_TRY(value);
    std::span values(&*value, 1);
    cli::add_next(batch, target, values, IfUnable::refuse);
    return {};
}

Result<void> add_edit(World world, Batch& batch, const Target& target, std::string_view action,
                      std::string_view operand) {
    if (action == "set") {
        return add_set(world, batch, target, operand);
    }
    if (action == "add") {
        batch.expect(target, {.without = {operand}});
        return add_set(world, batch, target, fmt::format("{}={{}}", operand));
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
    const auto target = cli::parse_target(request["entity"]);
    ECSD_TRY(target);
    auto batch = world.client.batch();
    ECSD_TRY(add_edit(world, batch, *target, request["action"], request.body));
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
