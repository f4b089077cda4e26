#include "inspector/listing.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "inspector/messages.hpp"
#include "inspector/precondition.hpp"
#include "notation/collection_operand.hpp"

namespace ecsd::inspector {
namespace {

/// An entity as ecsctl prints it, with the `lengths` of its whole collections, the bytes of
/// the values that are `omitted` for their size, and `fingerprints`.
std::string listed_json(const cli::ListedEntity& listed, Detail detail) {
    std::vector<ComponentValue> shown;
    JsonObject lengths;
    JsonObject omitted;
    JsonObject fingerprints;
    for (std::size_t i = 0; i < listed.values.size(); ++i) {
        const ComponentValue& value = listed.values[i];
        if (value.component->kind == ComponentKind::collection) {
            lengths.number(value.component->name, listed.lengths[i]);
        }
        if (detail.with_fingerprints && has_fingerprint(*value.component)) {
            fingerprints.text(value.component->name, fingerprint(value.bytes));
        }
        if (value.bytes.size() > detail.value_bytes) {
            omitted.number(value.component->name, value.bytes.size());
        } else {
            shown.push_back(value);
        }
    }
    std::string json;
    write_entity_json(json, listed.entity, listed.name, shown, {}, listed.ttl);
    json.pop_back();
    return fmt::format(R"({},"lengths":{},"omitted":{},"fingerprints":{}}})", json,
                       lengths.finish(), omitted.finish(), fingerprints.finish());
}

}  // namespace

Result<Selection> whole_entities(const Catalog& catalog, Detail detail, std::string_view ranges) {
    Selection selection{.others = true, .names = true, .ttls = true};
    std::vector<const Component*> ranged;
    for (const auto text : split(ranges, ",")) {
        // A migration may have taken the collection away since the page turned to this part of it.
        const auto* component = catalog.try_find(text.substr(0, text.find('[')));
        if (component == nullptr || component->kind != ComponentKind::collection) {
            continue;
        }
        auto range = cli::parse_range(text, catalog);
        ECSD_TRY(range);
        range->count = std::min(range->count.value_or(UINT64_MAX), detail.elements);
        selection.ranges.push_back(*range);
        ranged.push_back(component);
    }
    for (const Component* component : catalog.all()) {
        if (component->kind == ComponentKind::collection &&
            std::ranges::find(ranged, component) == ranged.end()) {
            selection.ranges.push_back({component->name, 0, detail.elements});
        }
    }
    return selection;
}

JsonObject listing_json(const Client& client, const cli::EntityListing& listing, Detail detail) {
    std::vector<std::string> rows;
    listing.for_each([&](const cli::ListedEntity& listed) {
        rows.push_back(listed_json(listed, detail));
        return true;
    });
    JsonObject json;
    json.number("sequence", number(client.position().sequence))
        .array("rows", rows, std::identity{});
    return json;
}

Result<http::Response> entity_after(World world, Batch& batch, Entity entity,
                                    std::string_view ranges) {
    const auto selection = whole_entities(world.catalog, panel_detail, ranges);
    ECSD_TRY(selection);
    const auto rows = batch.get_raw(entity, *selection);
    const auto descriptions = batch.describe();
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    const auto listing = cli::EntityListing::of((*reply)[rows], (*reply)[descriptions]);
    ECSD_TRY(listing);
    return json_response(listing_json(world.client, *listing, panel_detail).finish());
}

}  // namespace ecsd::inspector
