#include "query/execution/batch.hpp"

#include <algorithm>
#include <numeric>

#include "base/raw_bytes.hpp"

namespace ecsd::query {

Batch Batch::first_of(const world::World& world, std::span<const Entity> entities, Slots& room) {
    // Few enough that a long run further on is soon reached.
    constexpr std::size_t most_scattered = 256;
    constexpr std::size_t shortest_run = 32;
    if (const auto run = world.first_run(entities);
        run.count >= std::min(shortest_run, entities.size())) {
        return of(run);
    }
    entities = entities.first(std::min(entities.size(), most_scattered));
    std::ranges::transform(entities, room.begin(), &Entity::slot);
    return {static_cast<std::uint32_t>(entities.size()), room.data()};
}

void find_cells(const world::World& world, const Batch& batch, ComponentId component,
                Cells& cells) {
    const auto for_each_slot = [&](auto find) {
        for (std::size_t i = 0; i < batch.count; ++i) {
            cells[i] = batch.wants(i) && batch.slots[i] != no_slot ? find(i) : nullptr;
        }
    };
    if (!world.catalog().contains(component)) {
        std::fill_n(cells.begin(), batch.count, nullptr);
    } else if (const auto* sparse = world.sparse().find(component)) {
        for_each_slot([&](std::size_t i) {
            const auto row = sparse->row_of(batch.slots[i]);
            return row ? sparse->values()->at(*row) : nullptr;
        });
    } else if (world::ColumnFinder columns(world, component); batch.run.table == nullptr) {
        for_each_slot([&](std::size_t i) -> const std::byte* {
            const auto row = world.row_of(batch.slots[i]);
            const auto* column = columns.in(*row.table);
            return column != nullptr ? column->at(row.row) : nullptr;
        });
    } else {
        const auto* column = columns.in(*batch.run.table);
        const std::byte* const first = column != nullptr ? column->at(batch.run.row) : nullptr;
        const std::size_t step = column != nullptr ? column->value_bytes() : 0;
        for (std::size_t i = 0; i < batch.count; ++i) {
            cells[i] = batch.wants(i) ? first + i * step : nullptr;
        }
    }
}

// Eight are added at a time, each into a byte of its own, which a batch is too short to overflow.
std::uint32_t count_marks(const std::uint8_t* marks, std::size_t count) noexcept {
    constexpr std::size_t at_once = sizeof(std::uint64_t);
    static_assert(batch_rows / at_once <= UINT8_MAX);
    std::uint64_t sums = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count / at_once; ++i) {
        sums += load<std::uint64_t>(marks + i * at_once);
    }
    const auto bytes = load<std::array<std::uint8_t, at_once>>(&sums);
    return std::accumulate(marks + count - count % at_once, marks + count,
                           std::accumulate(bytes.begin(), bytes.end(), 0U));
}

void keep_marks(std::uint8_t* marks, const std::uint8_t* other, std::size_t count) noexcept {
    if (other != nullptr) {
        for (std::size_t i = 0; i < count; ++i) {
            marks[i] &= other[i];
        }
    }
}

}  // namespace ecsd::query
