#pragma once

#include <cstdint>

#include <ecsd/component.hpp>

namespace ecsd::world {

/// How a component lies in its column. All zeros in a cell is a zero or empty value.
struct Shape {
    enum class Storage : std::uint8_t {
        /// A tag, which has no cell, or a struct.
        plain,
        /// The layouts of `FixedList` and `FixedRing`, though unused items may hold anything.
        fixed_list,
        fixed_ring,
        /// A `BlockRef`, for a queue too. Text and documents are lists of bytes.
        list,
        /// The same, then the entity's own length as a `uint32`, or 0 for `capacity`.
        array_ring,
    };

    Storage storage = Storage::plain;
    std::uint32_t cell_bytes = 0;
    std::uint32_t element_bytes = 0;
    /// Within an inline cell.
    std::uint32_t items_offset = 0;
    std::uint32_t capacity = 0;

    static Shape of(const Component& component);

    bool is_variable() const noexcept { return storage != Storage::plain; }
    /// Whether a cell refers to a block.
    bool refers() const noexcept { return storage >= Storage::list; }

    friend bool operator==(const Shape&, const Shape&) = default;
};

}  // namespace ecsd::world
