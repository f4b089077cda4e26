#include <string>
#include <vector>

#include "base/failure.hpp"
#include "inspector/handlers.hpp"
#include "inspector/messages.hpp"
#include "inspector/relations/despawn_preview.hpp"
#include "inspector/relations/holders.hpp"
#include "json/json_object.hpp"

namespace ecsd::inspector {
namespace {

JsonObject crowd_json(const Crowd& crowd) {
    JsonObject json;
    json.number("count", crowd.count).array("first", crowd.first, [](const Crowd::Example& one) {
        return JsonObject{}.text("entity", to_string(one.entity)).text("name", one.name).finish();
    });
    return json;
}

std::string holders_json(const Holders& holders) {
    const Relation& relation = holders.relation;
    return crowd_json(holders.crowd)
        .text("path", relation.path)
        .text("policy", to_string(relation.policy))
        .boolean("is_collection", relation.is_collection)
        .text("where", relation.test("target"))
        .finish();
}

}  // namespace

Result<http::Response> read_holders(World world, const http::Request& request) {
    const auto entity = handle_of(request);
    ECSD_TRY(entity);
    std::vector<HolderSearch> searches;
    for (const Relation& relation : relations_of(world.catalog)) {
        searches.push_back(pointing_at(relation, {&*entity, 1}));
    }
    const auto holders = find_holders(world.client, searches);
    ECSD_TRY(holders);
    return json_response(JsonObject{}.array("holders", *holders, holders_json).finish());
}

Result<http::Response> read_despawn_preview(World world, const http::Request& request) {
    const auto entity = handle_of(request);
    ECSD_TRY(entity);
    const auto preview = preview_despawn(world, *entity);
    ECSD_TRY(preview);
    return json_response(JsonObject{}
                             .json("dependents", crowd_json(preview->dependents).finish())
                             .boolean("has_more_dependents", preview->has_more_dependents)
                             .array("holders", preview->holders, holders_json)
                             .boolean("is_complete", preview->is_complete)
                             .finish());
}

}  // namespace ecsd::inspector
