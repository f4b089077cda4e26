// The parts of Transaction that give text, documents and collections their storage.

#include <algorithm>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::world {

// One value for many entities is refused before the first copy, if the last could not fit.
void Transaction::expect_copies(std::size_t count, const Values& values) const {
    const Shape& shape = world_.shape(values.component);
    if (!values.uniform || !shape.refers()) {
        return;
    }
    auto each = values.data.size();
    if (shape.storage == Shape::Storage::array_ring) {
        const std::size_t length = values.capacities.size() == 1 ? values.capacities[0] : 0;
        each = std::min(each, length * shape.element_bytes);
    }
    const auto bytes = count * each;
    const auto replaced = std::min(bytes, world_.collections_.memory_bytes(values.component));
    growth_.expect(bytes - replaced);
    bytes_.expect(bytes - replaced);
}

void Transaction::assign(std::span<const Entity> entities, const Values& values) {
    SparseColumn* sparse = world_.sparse_.find(values.component);
    ColumnFinder columns(world_, values.component);
    for (std::size_t index = 0; index < entities.size();) {
        const Run run = sparse != nullptr ? Run{nullptr, *sparse->row_of(entities[index].slot), 1}
                                          : world_.first_run(entities.subspan(index));
        Column& column = sparse != nullptr ? *sparse->values() : *columns.in(*run.table);
        save_cells(column, run.row, run.count);
        retire_cells(values.component, column, run.row, run.count);
        for (std::uint32_t i = 0; i < run.count; ++i) {
            assign_cell(column.at(run.row + i), values, index++);
        }
    }
}

void Transaction::assign_cell(std::byte* cell, const Values& values, std::size_t index) {
    const Shape& shape = world_.shape(values.component);
    if (shape.storage == Shape::Storage::array_ring && values.capacities[index] != 0) {
        store(cell + sizeof(BlockRef), values.capacities[index]);
    }
    const auto given = values[index];
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(
        given.size() / shape.element_bytes, CollectionStore::length_of(shape, cell)));
    check_size(values.component, count);
    if (shape.refers()) {
        store(cell, count > 0 ? undo_.allocate(values.component, count) : BlockRef::none);
    } else {
        std::memset(cell, 0, shape.items_offset);
    }
    world_.collections_.elements(shape, cell)
        .insert(0, count, given.last(std::size_t{count} * shape.element_bytes).data());
}

// The old block stays as it is until the commit, for a rollback to return to.
void Transaction::rehouse(Column& column, std::uint32_t row, ComponentId component,
                          std::uint32_t capacity) {
    const Shape& shape = world_.shape(component);
    retire_cells(component, column, row, 1);
    const auto block = capacity > 0 ? undo_.allocate(component, capacity) : BlockRef::none;
    const auto old = world_.collections_.elements(shape, column.at(row));
    auto moved = world_.collections_.elements(shape, block);
    old.for_each_piece(0, old.size(), [&](const std::byte* piece, std::uint32_t count) {
        moved.insert(moved.size(), count, piece);
    });
    save_cells(column, row, 1);
    store(column.at(row), block);
}

void Transaction::check_size(ComponentId component, std::uint64_t count) const {
    if (count * world_.shape(component).element_bytes > limits_.collection_bytes) [[unlikely]] {
        throw LimitExceeded(
            fmt::format("an entity's {} would be larger than {} (--max-collection-bytes)",
                        world_.catalog()[component].name, byte_size(limits_.collection_bytes)));
    }
}

void Transaction::save_cells(Column& column, std::uint32_t row, std::uint32_t count) {
    std::byte* saved = undo_.prepare(std::size_t{count} * column.value_bytes());
    column.read(row, count, saved);
    undo_.add({.kind = Step::Kind::overwritten,
               .row = row,
               .count = count,
               .size = column.value_bytes(),
               .column = &column,
               .saved = saved});
}

void Transaction::retire_cells(ComponentId component, const Column& column, std::uint32_t row,
                               std::uint32_t count) {
    for (std::uint32_t i = 0; world_.shape(component).refers() && i < count; ++i) {
        undo_.retire(load<BlockRef>(column.at(row + i)));
    }
}

}  // namespace ecsd::world
