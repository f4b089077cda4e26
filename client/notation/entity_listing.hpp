#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/client.hpp>

#include "json/value_writer.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

struct ListedEntity {
    Entity entity;
    std::string_view name;
    std::optional<std::chrono::microseconds> ttl;
    std::span<const ComponentValue> values;
    /// For each value: the elements of the whole collection, if it was read in a range, or else 0.
    std::span<const std::uint32_t> lengths{};
};

/// The rows of a get or a query, with the descriptions of the same moment.
class EntityListing {
public:
    /// Adds a `describe` to the batch, and runs it.
    static Result<EntityListing> fetch(Batch& batch, const Promised<RawRows>& rows);

    /// For a batch that has more to read. Both come from its reply.
    static Result<EntityListing> of(RawRows rows, const std::vector<Component>& descriptions);

    std::uint64_t size() const { return rows_.count; }
    const std::vector<Skipped>& skipped() const { return rows_.skipped; }
    const Catalog& catalog() const { return catalog_; }
    /// Those that the rows have a column for, in the order of their ids.
    std::vector<const Component*> components() const;

    /// Stops when `visitor` returns false. `values` lasts only for the call; the bytes and
    /// components that it points to last as long as the listing.
    void for_each(const std::function<bool(const ListedEntity&)>& visitor) const;

private:
    EntityListing(Catalog catalog, RawRows rows)
        : catalog_(std::move(catalog)), rows_(std::move(rows)) {}

    Catalog catalog_;
    RawRows rows_;
};

}  // namespace ecsd::cli
