// The parts of Transaction that write text, documents and collections.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "splice_plan.hpp"
#include "text.hpp"
#include "transaction.hpp"

namespace ecsd::world {
namespace {

/// The least that a growing collection starts with.
constexpr std::uint32_t first_block_bytes = 48;
/// A block that is no larger is never replaced by a smaller one.
constexpr std::uint32_t least_shrunk_bytes = 256;

/// An array ring that fits in the chunk store gets all its room at once.
std::uint32_t least_capacity(const Shape& shape, std::uint32_t bytes) {
    const auto wanted =
        shape.storage == Shape::Storage::array_ring ? ChunkStore::max_block_bytes : bytes;
    return std::max(1U, static_cast<std::uint32_t>(wanted / shape.element_bytes));
}

}  // namespace

// Calls `visit(column, row, count, index)` for runs of cells until it returns false. The entities
// of one run are all different.
template <class Visit>
void Transaction::for_each_cell_run(std::span<const Entity> entities, ComponentId component,
                                    Visit visit) {
    SparseColumn* sparse = world_.sparse_.find(component);
    ColumnFinder columns(world_, component);
    for (std::size_t index = 0; index < entities.size();) {
        const Run run = sparse != nullptr ? Run{nullptr, *sparse->row_of(entities[index].slot), 1}
                                          : world_.first_run(entities.subspan(index));
        Column& column = sparse != nullptr ? *sparse->values() : *columns.in(*run.table);
        if (!visit(column, run.row, run.count, index)) {
            return;
        }
        index += run.count;
    }
}

void Transaction::assign(std::span<const Entity> entities, const Values& values) {
    for_each_cell_run(
        entities, values.component,
        [&](Column& column, std::uint32_t row, std::uint32_t count, std::size_t index) {
            save_cells(column, row, count);
            retire_cells(values.component, column, row, count);
            for (std::uint32_t i = 0; i < count; ++i) {
                assign_cell(column.at(row + i), values, index + i);
            }
            return true;
        });
}

void Transaction::assign_cell(std::byte* cell, const Values& values, std::size_t index) {
    const Shape& shape = world_.shape(values.component);
    if (shape.storage == Shape::Storage::array_ring && values.capacities[index] != 0) {
        store(cell + sizeof(BlockRef), values.capacities[index]);
    }
    const auto given = values[index];
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(
        given.size() / shape.element_bytes, CollectionStore::length_of(shape, cell)));
    if (shape.refers()) {
        check_size(values.component, count);
        store(cell, count > 0 ? undo_.allocate(values.component, count) : BlockRef::none);
    } else {
        std::memset(cell, 0, shape.items_offset);
    }
    world_.collections_.elements(shape, cell)
        .insert(0, count, given.last(std::size_t{count} * shape.element_bytes).data());
}

void Transaction::edit(std::span<const Entity> entities, const Edit& edit, Edited& result) {
    const auto component = edit.elements.component;
    const auto goes_on = [&] { return result.skips || result.refused.empty(); };
    const auto edit_from = [&](std::size_t first, std::size_t end) {
        const auto part = entities.subspan(first, end - first);
        if (edit.kind == Edit::Kind::push) {
            attach(part, component);
        }
        for_each_cell_run(
            part, component,
            [&](Column& column, std::uint32_t row, std::uint32_t count, std::size_t index) {
                edit_run(column, row, count, first + index, edit, result);
                return goes_on();
            });
    };

    // A push that not even an empty list could take must not add the component.
    const Shape& shape = world_.shape(component);
    std::size_t first = 0;
    if (edit.kind == Edit::Kind::push && shape.storage == Shape::Storage::fixed_list) {
        for (std::size_t i = 0; i < entities.size() && goes_on(); ++i) {
            if (!plan_splice(edit, i, shape, {}, shape.capacity)) {
                edit_from(std::exchange(first, i + 1), i);
                result.refused.push_back(static_cast<std::uint32_t>(i));
            }
        }
    }
    if (goes_on()) {
        edit_from(first, entities.size());
    }

    first = 0;
    for (std::size_t i = 0; observer_ != nullptr && i <= result.refused.size(); ++i) {
        const auto end = i < result.refused.size() ? result.refused[i] : entities.size();
        observer_->written(entities.subspan(first, end - first), component);
        first = end + 1;
    }
}

void Transaction::attach(std::span<const Entity> entities, ComponentId component) {
    const Values nothing{.component = component, .uniform = true};
    if (world_.sparse_.find(component) != nullptr) {
        write_sparse(entities, nothing);
    } else {
        reshape(entities, table_mask({&nothing, 1}), {});
    }
}

// All the splices are planned first, so that the cache misses of their elements overlap.
void Transaction::edit_run(Column& column, std::uint32_t row, std::uint32_t count,
                           std::size_t index, const Edit& edit, Edited& result) {
    const auto component = edit.elements.component;
    const Shape& shape = world_.shape(component);
    auto& collections = world_.collections_;
    std::byte* const cells = column.at(row);
    const auto cell_at = [&](std::size_t i) { return cells + i * shape.cell_bytes; };

    splices_.resize(count);
    const auto refused_before = result.refused.size();
    std::size_t saved_bytes = count * sizeof(Splice);
    for (std::uint32_t i = 0; i < count; ++i) {
        auto elements = collections.elements(shape, cell_at(i));
        const auto length = CollectionStore::length_of(shape, cell_at(i));
        const auto splice = plan_splice(edit, index + i, shape, elements, length);
        splices_[i] = splice.value_or(Splice{});
        if (!splice) {
            result.refused.push_back(static_cast<std::uint32_t>(index + i));
            continue;
        }
        const auto size = elements.size() - splice->removed + splice->added;
        if (size > elements.size()) {
            check_size(component, size);
        }
        if (size > elements.capacity()) {
            const auto most =
                std::min<std::uint64_t>(length, limits_.collection_bytes / shape.element_bytes);
            const auto roomy =
                std::max(2 * elements.capacity(), least_capacity(shape, first_block_bytes));
            rehouse(
                column, row + i, component,
                std::max(size, static_cast<std::uint32_t>(std::min<std::uint64_t>(roomy, most))));
        } else if (elements.capacity() > 0) {
            __builtin_prefetch(elements.at(splice->index));
            __builtin_prefetch(elements.at(elements.size()), 1);
        }
        saved_bytes += std::size_t{splice->removed} * shape.element_bytes;
    }
    if (result.refused.size() - refused_before == count) {
        return;
    }

    std::byte* const saved = undo_.prepare(saved_bytes);
    std::byte* next = saved;
    bool any_shrank = false;
    for (std::uint32_t i = 0; i < count; ++i) {
        const Splice splice = splices_[i];
        const auto given =
            splice.added > 0 ? edit.elements[index + i] : std::span<const std::byte>{};
        store(next, splice);
        splice.apply(collections.elements(shape, cell_at(i)),
                     given.last(std::size_t{splice.added} * shape.element_bytes).data(),
                     next + sizeof splice);
        next += sizeof splice + std::size_t{splice.removed} * shape.element_bytes;
        any_shrank |= splice.removed > splice.added;
    }
    undo_.add({.kind = Step::Kind::spliced,
               .row = row,
               .count = count,
               .offset = index_of(component),
               .column = &column,
               .saved = saved});

    for (const std::byte* at = saved; result.removed != nullptr && at != next;) {
        const auto* const first = at + sizeof(Splice);
        at = first + std::size_t{load<Splice>(at).removed} * shape.element_bytes;
        result.removed->insert(result.removed->end(), first, at);
    }
    for (std::uint32_t i = 0; any_shrank && shape.refers() && i < count; ++i) {
        shrink(column, row + i, component);
    }
}

void Transaction::shrink(Column& column, std::uint32_t row, ComponentId component) {
    const Shape& shape = world_.shape(component);
    const auto elements = world_.collections_.elements(shape, column.at(row));
    const auto roomy = std::max(2 * elements.size(), least_capacity(shape, least_shrunk_bytes));
    if (elements.size() == 0 && elements.capacity() > 0) {
        rehouse(column, row, component, 0);
    } else if (elements.capacity() / 2 >= roomy) {
        rehouse(column, row, component, roomy);
    }
}

// The old block stays as it is until the commit, for a rollback to return to.
void Transaction::rehouse(Column& column, std::uint32_t row, ComponentId component,
                          std::uint32_t capacity) {
    const Shape& shape = world_.shape(component);
    const auto block = capacity > 0 ? undo_.allocate(component, capacity) : BlockRef::none;
    const auto old = world_.collections_.elements(shape, column.at(row));
    auto moved = world_.collections_.elements(shape, block);
    old.for_each_piece(0, old.size(), [&](const std::byte* piece, std::uint32_t count) {
        moved.insert(moved.size(), count, piece);
    });
    save_cells(column, row, 1);
    retire_cells(component, column, row, 1);
    store(column.at(row), block);
}

void Transaction::check_size(ComponentId component, std::uint64_t count) const {
    if (count * world_.shape(component).element_bytes > limits_.collection_bytes) [[unlikely]] {
        throw LimitExceeded(fmt::format("an entity's {} would be larger than {}",
                                        world_.catalog()[component].name,
                                        byte_size(limits_.collection_bytes)));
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
