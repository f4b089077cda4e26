#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "inspector/entity_search.hpp"
#include "inspector/handlers.hpp"
#include "inspector/listing.hpp"
#include "inspector/messages.hpp"
#include "inspector/sort_key.hpp"
#include "json/json_object.hpp"
#include "notation/entity_listing.hpp"
#include "notation/operand_text.hpp"

namespace ecsd::inspector {
namespace {

constexpr std::int64_t max_rows = 500;
constexpr std::size_t max_links = 1000;

/// None if there is no such entity, or it does not match.
Result<std::optional<std::uint64_t>> row_of(Client& client, const Filter& filter,
                                            const std::optional<SortKey>& sort,
                                            std::string_view text) {
    const auto entity = entity_of(client, text);
    if (!entity) {
        return std::optional<std::uint64_t>{};
    }
    return sort ? find_row(client, filter, *sort, *entity) : find_row(client, filter, *entity);
}

}  // namespace

Result<http::Response> read_rows(World world, const http::Request& request) {
    const auto asked = cli::parse_integer("offset", request["offset"], 0, INT64_MAX);
    ECSD_TRY(asked);
    const auto limit = cli::parse_integer("limit", request["limit"], 0, max_rows);
    ECSD_TRY(limit);
    const auto filter = filter_of(world, request);
    ECSD_TRY(filter);
    const auto sort = SortKey::parse(world.catalog, request["sort"]);
    ECSD_TRY(sort);
    auto offset = static_cast<std::uint64_t>(*asked);
    if (!request["around"].empty()) {
        const auto row = row_of(world.client, *filter, *sort, request["around"]);
        ECSD_TRY(row);
        if (*row) {
            offset = **row - std::min(**row, static_cast<std::uint64_t>(*limit) / 2);
        }
    }
    const auto selection = whole_entities(world.catalog, row_detail);
    ECSD_TRY(selection);

    auto batch = world.client.batch();
    const auto count = batch.count(*filter);
    const auto rows = batch.query_raw(
        *filter, *selection,
        {.offset = offset, .limit = *limit, .order_by = *sort ? (*sort)->order() : ""});
    const auto descriptions = batch.describe();
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    const auto listing = cli::EntityListing::of((*reply)[rows], (*reply)[descriptions]);
    ECSD_TRY(listing);
    return json_response(listing_json(world.client, *listing, row_detail)
                             .number("count", (*reply)[count])
                             .number("offset", offset)
                             .finish());
}

Result<http::Response> read_entity(World world, const http::Request& request) {
    const auto entity = entity_of(world.client, request["entity"]);
    ECSD_TRY(entity);
    auto batch = world.client.batch();
    return entity_after(world, batch, *entity, request["ranges"]);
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
    if (!request["absent"].empty()) {
        auto living = find_living(world.client, handles);
        ECSD_TRY(living);
        handles = *std::move(living);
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
