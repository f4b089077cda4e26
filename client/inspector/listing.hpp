#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <ecsd/client.hpp>

#include "base/protocol_limits.hpp"
#include "inspector/handlers.hpp"
#include "json/json_object.hpp"
#include "notation/entity_listing.hpp"

// Entities as the page gets them: with all their components, but only part of the large ones.
namespace ecsd::inspector {

/// How much of a component is sent.
struct Detail {
    std::uint64_t elements;
    std::size_t value_bytes;
    bool with_fingerprints;
};

inline constexpr Detail row_detail{0, kibibyte, false};
inline constexpr Detail panel_detail{8, mebibyte, true};

/// `ranges` is as in `Bag[8:],Path[16:]`. Other collections are read from their start.
Result<Selection> whole_entities(const Catalog& catalog, Detail detail,
                                 std::string_view ranges = {});

/// The `sequence` and the `rows`.
JsonObject listing_json(const Client& client, const cli::EntityListing& listing, Detail detail);

/// Runs the batch, and answers with the entity as the batch leaves it.
Result<http::Response> entity_after(World world, Batch& batch, Entity entity,
                                    std::string_view ranges);

}  // namespace ecsd::inspector
