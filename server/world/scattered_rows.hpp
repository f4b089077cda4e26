#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

#include "world/world.hpp"

namespace ecsd::world {

/// Calls `visit(size)`, with a compile-time constant for the usual sizes of a value. Copying one
/// is then an instruction or two, and not a call.
template <class Visit>
void with_known_size(std::size_t size, Visit visit) {
    const auto as_constant = [&]<std::size_t... Sizes>(std::index_sequence<Sizes...>) {
        return ((size == Sizes && (visit(std::integral_constant<std::size_t, Sizes>{}), true)) ||
                ...);
    };
    if (!as_constant(std::index_sequence<4, 8, 12, 16>{})) {
        visit(size);
    }
}

/// How far ahead of its use a scattered row is fetched, where there is work to do on each.
inline constexpr std::size_t fetch_distance = 64;

/// Starts to fetch a cell, which may lie across two cache lines.
[[gnu::always_inline]] inline void fetch_cell(const std::byte* cell, std::size_t size) noexcept {
    __builtin_prefetch(cell);
    __builtin_prefetch(cell + (size - 1));
}

/// A batch of entities whose rows lie apart.
///
/// Reaching such a row misses the cache, and that is nearly all of its cost. So each stage here is
/// a short loop over the whole batch, which starts to fetch all that the next will read. A loop
/// that also waits for what it has fetched takes over twice as long.
class ScatteredRows {
public:
    static constexpr std::size_t most = 256;
    /// A run of this many rows is quicker to copy whole.
    static constexpr std::size_t shortest_run = 8;

    /// Takes up to `most` of the first entities, which must be live.
    ScatteredRows(const World& world, std::span<const Entity> entities) noexcept
        : world_(world), size_(std::min(entities.size(), most)) {
        for (std::size_t i = 0; i < size_; ++i) {
            rows_[i] = world.row_of(entities[i].slot);
        }
    }

    std::span<const Run> rows() const noexcept { return std::span{rows_}.first(size_); }

    /// Fetches some bytes of a component that all of their tables have a column for.
    std::span<std::byte* const> cells(ComponentId component, std::size_t offset,
                                      std::size_t bytes) noexcept {
        ColumnFinder columns(world_, component);
        const auto size = size_;
        for (std::size_t i = 0; i < size; ++i) {
            cells_[i] = columns.in(*rows_[i].table)->at(rows_[i].row) + offset;
            fetch_cell(cells_[i], bytes);
        }
        return std::span{cells_}.first(size);
    }

private:
    const World& world_;
    std::size_t size_;
    std::array<Run, most> rows_;
    std::array<std::byte*, most> cells_;
};

}  // namespace ecsd::world
