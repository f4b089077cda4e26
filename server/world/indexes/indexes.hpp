#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "world/indexes/ordered_index.hpp"
#include "world/indexes/spatial_index.hpp"

namespace ecsd::world {

/// The indexes that a world's catalog asks for. Each is built when it is first needed, and again
/// after a change so large that building it anew is quicker. So replay pays nothing for them, and
/// nothing that would keep one up to date can fail: the index goes instead.
class Indexes {
public:
    explicit Indexes(const World& world) noexcept : world_(world) {}

    /// Whether changing this many entities in a component's index is slower than building it.
    bool is_bulk_change(ComponentId component, std::size_t changed) const noexcept;

    /// These give an index that is up to date, and lasts until the world next changes. The catalog
    /// must ask for it.
    const OrderedIndex& ordered(ComponentId component, const Rule& rule);
    const SpatialIndex& spatial(ComponentId component);

    /// Null unless it has been built. It need not be up to date.
    const Index* built_spatial(ComponentId component) const noexcept {
        return find(component, spatial_place);
    }

    /// Brings all of a component's ordered indexes up to date.
    void refresh_ordered(ComponentId component);
    /// The same for every component.
    void refresh_ordered();

    /// These entities' cells are about to change, come or go.
    void forget(ComponentId component, CellPart part,
                std::span<const std::uint32_t> slots) noexcept;
    /// Any entity's may.
    void drop(ComponentId component, CellPart part) noexcept;
    /// As `OrderedIndex::splice`, for a collection that is a relation.
    void splice(ComponentId component, std::uint32_t slot, std::span<const std::byte> removed,
                std::span<const std::byte> added) noexcept;

    std::size_t memory_bytes() const noexcept;
    void validate() const;

private:
    static constexpr std::uint32_t spatial_place = UINT32_MAX;

    struct Built {
        /// The offset of its field, or `spatial_place`.
        std::uint32_t place;
        std::unique_ptr<Index> index;
    };

    Index* find(ComponentId component, std::uint32_t place) const noexcept;
    template <class Kind, class Source>
    const Kind& ready(ComponentId component, std::uint32_t place, const Source& source);
    template <class Change>
    void change_or_drop(ComponentId component, CellPart part, Change change) noexcept;

    const World& world_;
    FlatHashMap<ComponentId, std::vector<Built>> built_;
};

}  // namespace ecsd::world
