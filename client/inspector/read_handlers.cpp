#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "collection_operand.hpp"
#include "entity_listing.hpp"
#include "failure.hpp"
#include "handlers.hpp"
#include "json_object.hpp"
#include "messages.hpp"
#include "operand_text.hpp"
#include "protocol_limits.hpp"
#include "remote_names.hpp"
#include "text.hpp"

namespace ecsd::inspector {
namespace {

constexpr std::int64_t max_rows = 500;
constexpr std::size_t max_links = 1000;

/// How much of a component is sent.
struct Detail {
    std::uint64_t elements;
    std::size_t value_bytes;
};

constexpr Detail row_detail{0, kibibyte};
constexpr Detail panel_detail{8, mebibyte};

Selection whole_entities(const Catalog& catalog, Detail detail, std::vector<ElementRange> ranges,
                         const std::vector<const Component*>& ranged = {}) {
    for (const Component* component : catalog.all()) {
        if (component->kind == ComponentKind::collection &&
            std::ranges::find(ranged, component) == ranged.end()) {
            ranges.push_back({component->name, 0, detail.elements});
        }
    }
    return {.others = true, .names = true, .ttls = true, .ranges = std::move(ranges)};
}

/// An entity as ecsctl prints it, with the `lengths` of its whole collections, and the bytes of
/// the values that are `omitted` for their size.
std::string listed_json(const cli::ListedEntity& listed, Detail detail) {
    std::vector<ComponentValue> shown;
    JsonObject lengths;
    JsonObject omitted;
    for (std::size_t i = 0; i < listed.values.size(); ++i) {
        const ComponentValue& value = listed.values[i];
        if (value.component->kind == ComponentKind::collection) {
            lengths.number(value.component->name, listed.lengths[i]);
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
    return fmt::format(R"({},"lengths":{},"omitted":{}}})", json, lengths.finish(),
                       omitted.finish());
}

http::Response listing_response(const Client& client, std::uint64_t count,
                                const cli::EntityListing& listing, Detail detail) {
    std::vector<std::string> rows;
    listing.for_each([&](const cli::ListedEntity& listed) {
        rows.push_back(listed_json(listed, detail));
        return true;
    });
    return json_response(JsonObject{}
                             .number("sequence", number(client.position().sequence))
                             .number("count", count)
                             .array("rows", rows, std::identity{})
                             .finish());
}

}  // namespace

Result<http::Response> read_rows(World world, const http::Request& request) {
    const auto offset = cli::parse_integer("offset", request["offset"], 0, INT64_MAX);
    ECSD_TRY(offset);
    const auto limit = cli::parse_integer("limit", request["limit"], 0, max_rows);
    ECSD_TRY(limit);
    const Filter filter = filter_of(request);

    auto batch = world.client.batch();
    const auto count = batch.count(filter);
    const auto rows = batch.query_raw(filter, whole_entities(world.catalog, row_detail, {}),
                                      {static_cast<std::uint64_t>(*offset), *limit});
    const auto descriptions = batch.describe();
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    const auto listing = cli::EntityListing::of((*reply)[rows], (*reply)[descriptions]);
    ECSD_TRY(listing);
    return listing_response(world.client, (*reply)[count], *listing, row_detail);
}

Result<http::Response> read_entity(World world, const http::Request& request) {
    const auto target = cli::parse_target(request["entity"]);
    ECSD_TRY(target);
    std::vector<ElementRange> ranges;
    std::vector<const Component*> ranged;
    for (const auto text : split(request["ranges"], ",")) {
        const auto range = cli::parse_range(text, world.catalog);
        ECSD_TRY(range);
        ranges.push_back(*range);
        ranges.back().count = std::min(range->count.value_or(UINT64_MAX), panel_detail.elements);
        ranged.push_back(world.catalog.try_find(text.substr(0, text.find('['))));
    }

    auto batch = world.client.batch();
    const auto selection = whole_entities(world.catalog, panel_detail, std::move(ranges), ranged);
    const auto listing = cli::EntityListing::fetch(batch, batch.get_raw(*target, selection));
    ECSD_TRY(listing);
    return listing_response(world.client, 1, *listing, panel_detail);
}

Result<http::Response> read_links(World world, const http::Request& request) {
    std::vector<Entity> handles;
    for (const auto text : split(request.body, " ")) {
        const auto handle = parse_entity(text);
        if (!handle || handles.size() == max_links) {
            return failure(ErrorCode::invalid_argument, "expected up to {} handles, and met {}",
                           max_links, in_quotes(text));
        }
        handles.push_back(*handle);
    }
    const auto rows = world.client.get_raw(handles, {.names = true}, IfUnable::skip);
    ECSD_TRY(rows);

    JsonObject names;
    for (const Chunk& chunk : rows->chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            names.text(to_string(chunk.entities[row]), chunk.names[row]);
        }
    }
    JsonObject broken;
    for (const Skipped& skipped : rows->skipped) {
        broken.text(to_string(handles.at(skipped.index)), to_string(skipped.reason));
    }
    return json_response(
        JsonObject{}.json("names", names.finish()).json("broken", broken.finish()).finish());
}

}  // namespace ecsd::inspector
