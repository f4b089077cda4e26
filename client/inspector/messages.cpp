#include "inspector/messages.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "expressions/compiler.hpp"
#include "http/visitor.hpp"
#include "inspector/entity_search.hpp"
#include "json/json_object.hpp"
#include "json/parameter_json.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::inspector {

Result<void> check_world(const Client& client, const http::Request& request) {
    if (const auto world = request["world"];
        !world.empty() && world != to_string(client.server().world)) {
        return failure(ErrorCode::wrong_world, "the server has another world now");
    }
    return {};
}

bool has_feature(const Client& client, std::string_view feature) {
    return std::ranges::count(client.server().features, feature) != 0;
}

Result<Entity> handle_of(const http::Request& request) {
    const auto entity = parse_entity(request["entity"]);
    if (!entity) {
        return failure(ErrorCode::invalid_argument, "expected a handle, and met {}",
                       in_quotes(request["entity"]));
    }
    return *entity;
}

Result<Filter> filter_of(World world, const http::Request& request) {
    const auto lines = split(request["params"], "\n");
    auto parameters = read_parameters(std::vector<std::string>(lines.begin(), lines.end()));
    ECSD_TRY(parameters);
    const auto condition = expressions::compile(
        {expressions::Role::condition, request["where"]},
        {world.catalog, [&](auto name) { return find_named(world.client, name); }, *parameters});
    if (!condition && condition.error().code == ErrorCode::unknown_name) {
        return condition.error();
    }
    const auto keys = [&](std::string_view parameter) {
        const auto names = split(request[parameter], ", ");
        return std::vector<ComponentKey>(names.begin(), names.end());
    };
    return Filter{.with = keys("with"),
                  .without = keys("without"),
                  .where = std::string(request["where"]),
                  .params = *std::move(parameters)};
}

Filter also(Filter filter, const std::string& condition) {
    filter.where =
        filter.where.empty() ? condition : fmt::format("{} and ({})", condition, filter.where);
    return filter;
}

http::Response json_response(std::string json) {
    return {"application/json", std::move(json)};
}

http::Response response_of(Result<http::Response> answer) {
    if (answer) {
        return *std::move(answer);
    }
    auto refusal = json_response(error_json(answer.error()));
    refusal.status = answer.error().code == ErrorCode::no_connection ? 502 : 422;
    return refusal;
}

http::Response failure_to_connect(const Error& error) {
    return error.code == ErrorCode::access_denied ? http::unauthorized(error) : response_of(error);
}

std::string error_json(const Error& error) {
    return JsonObject{}.text("code", to_string(error.code)).text("message", error.message).finish();
}

std::string moment_json(const Moment& moment) {
    return JsonObject{}
        .number("sequence", number(moment.sequence))
        .text("time", to_rfc_3339(moment.time))
        .text("token", moment.token)
        .text("client", moment.client)
        .text("address", moment.address)
        .text("note", moment.note)
        .array("commands", moment.commands, json_string)
        .finish();
}

}  // namespace ecsd::inspector
