#include "notation/restoration_json.hpp"

#include "json/json_object.hpp"
#include "json/value_writer.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::cli {
namespace {

std::string handle_or_null(Entity entity) {
    return entity ? json_string(to_string(entity)) : "null";
}

std::string restored_holder_json(const NamedEntity& holder) {
    JsonObject json;
    json.text("entity", to_string(holder.handle));
    json.text_if_any("name", holder.name);
    return json.finish();
}

std::string restored_entity_json(const RestoredEntity& entity) {
    JsonObject json;
    json.text("outcome", to_string(entity.outcome))
        .json("past", handle_or_null(entity.past))
        .json("present", handle_or_null(entity.present));
    json.text_if_any("name", entity.name);
    if (entity.taken_back) {
        json.boolean("taken_back", true);
    }
    if (!entity.holders.empty()) {
        json.array("holders", entity.holders, restored_holder_json);
    }
    if (!entity.changed.empty()) {
        json.array("changed", entity.changed, json_string);
    }
    if (!entity.removed.empty()) {
        json.array("removed", entity.removed, json_string);
    }
    return json.finish();
}

std::string restore_remark_json(const RestoreRemark& remark) {
    JsonObject json;
    json.text("kind", to_string(remark.kind)).text("entity", to_string(remark.entity));
    json.text_if_any("component", remark.component);
    if (remark.other) {
        json.text("other", to_string(remark.other));
    }
    return json.text("text", remark.text).finish();
}

}  // namespace

std::string restoration_json(const Restoration& restoration) {
    return JsonObject{}
        .number("sequence", number(restoration.sequence))
        .text("time", to_rfc_3339(restoration.time))
        .boolean("dry_run", restoration.dry_run)
        .array("entities", restoration.entities, restored_entity_json)
        .array("remarks", restoration.remarks, restore_remark_json)
        .number("unlisted", restoration.unlisted)
        .finish();
}

}  // namespace ecsd::cli
