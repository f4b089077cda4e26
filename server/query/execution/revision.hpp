#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "query/vocabulary.hpp"
#include "world/values.hpp"

namespace ecsd::query {

/// The new values of one struct, for the entities whose values an update changes.
class Revision {
public:
    /// With `may_repeat`, an entity may be put more than once.
    Revision(ComponentId component, std::uint32_t cell_bytes, bool may_repeat)
        : part_{.component = component}, cell_bytes_(cell_bytes), may_repeat_(may_repeat) {}

    ComponentId component() const noexcept { return part_.component; }
    std::uint32_t cell_bytes() const noexcept { return cell_bytes_; }

    /// Call it first, for each field that is assigned. It keeps that field alone, or else the whole
    /// struct, so that a journal's reader can name what was written.
    void cover(const Node& field);

    /// Brings copies of some entities' cells, which lie end to end, up to what was last put.
    void catch_up(std::span<const Entity> entities, std::byte* cells) const;

    /// Takes each entity's new cell, unless that is the same as its `stored` one, in the world. An
    /// entity whose stored cell is null is left out.
    void put(std::span<const Entity> entities, const std::byte* cells,
             const std::byte* const* stored);

    void reserve(std::size_t count);

    std::span<const Entity> entities() const noexcept { return entities_; }
    world::Values values() const noexcept;

private:
    world::Values part_;
    std::uint32_t cell_bytes_;
    bool may_repeat_;
    std::vector<Entity> entities_;
    std::vector<std::byte> data_;
    /// From slots to places in `data_`, with `may_repeat_`.
    FlatHashMap<std::uint32_t, std::size_t> places_;
};

}  // namespace ecsd::query
