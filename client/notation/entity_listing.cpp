#include "notation/entity_listing.hpp"

#include <ecsd/flat_hash_set.hpp>

#include "base/failure.hpp"
#include "notation/remote_names.hpp"

namespace ecsd::cli {

Result<EntityListing> EntityListing::fetch(Batch& batch, const Promised<RawRows>& rows) {
    const auto descriptions = batch.describe();
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    return of((*reply)[rows], (*reply)[descriptions]);
}

Result<EntityListing> EntityListing::of(RawRows rows, const std::vector<Component>& descriptions) {
    auto catalog = catalog_of(descriptions);
    ECSD_TRY(catalog);

    EntityListing listing(*std::move(catalog), std::move(rows));
    for (auto& chunk : listing.rows_.chunks) {
        // A component that was asked for twice must not become a repeated key.
        FlatHashSet<ComponentId> seen;
        std::vector<RawColumn> distinct;
        for (const auto& column : chunk.columns) {
            if (!listing.catalog_.contains(column.id) ||
                column.value_bytes != listing.catalog_[column.id].size()) {
                return failure(ErrorCode::malformed,
                               "the server sent values that it does not describe");
            }
            if (!seen.contains(column.id)) {
                seen.insert(column.id);
                distinct.push_back(column);
            }
        }
        chunk.columns = std::move(distinct);
    }
    return listing;
}

std::vector<const Component*> EntityListing::components() const {
    FlatHashSet<ComponentId> listed;
    for (const auto& chunk : rows_.chunks) {
        for (const auto& column : chunk.columns) {
            listed.insert(column.id);
        }
    }
    auto components = catalog_.all();
    std::erase_if(components, [&](const Component* one) { return !listed.contains(one->id); });
    return components;
}

void EntityListing::for_each(const std::function<bool(const ListedEntity&)>& visitor) const {
    std::vector<ComponentValue> values;
    std::vector<std::uint32_t> lengths;
    for (const auto& chunk : rows_.chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            values.clear();
            lengths.clear();
            for (const auto& column : chunk.columns) {
                if (column.has(row)) {
                    values.push_back({&catalog_[column.id], column[row],
                                      column.capacities.empty() ? 0 : column.capacities[row]});
                    lengths.push_back(column.sizes.empty() ? 0 : column.sizes[row]);
                }
            }
            if (!visitor(
                    {chunk.entities[row], chunk.names[row], chunk.ttls[row], values, lengths})) {
                return;
            }
        }
    }
}

}  // namespace ecsd::cli
