// The parts of Transaction that edit collections.

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/raw_bytes.hpp"
#include "world/transaction/equal_element.hpp"
#include "world/transaction/splice_plan.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::world {
namespace {

/// This many entities are looked up at a time, so that their cache misses overlap.
constexpr std::size_t edits_per_batch = 32;
constexpr std::size_t cache_line_bytes = 64;
/// Of one collection. Beyond this the processor fetches ahead by itself.
constexpr std::size_t most_fetched_bytes = 512;
/// The least that a growing collection starts with.
constexpr std::uint32_t first_block_bytes = 48;
/// A block that is no larger is never replaced by a smaller one.
constexpr std::uint32_t least_shrunk_bytes = 256;
/// An array ring that is no larger gets all its room at once.
constexpr std::uint32_t whole_ring_bytes = 4096;

std::uint32_t least_capacity(const Shape& shape, std::uint32_t bytes) {
    const auto wanted = shape.storage == Shape::Storage::array_ring ? whole_ring_bytes : bytes;
    return std::max(1U, static_cast<std::uint32_t>(wanted / shape.element_bytes));
}

struct Cell {
    Column* column;
    std::uint32_t row;
};

/// Finds the cells of some entities, and fetches what lies behind them, a level at a time.
void locate_cells(const World& world, SparseColumn* sparse, ComponentId component,
                  std::span<const Entity> entities, bool may_drop, std::span<Cell> cells) {
    ColumnFinder columns(world, component);
    for (std::size_t i = 0; i < entities.size(); ++i) {
        if (sparse != nullptr) {
            cells[i] = {sparse->values(), *sparse->row_of(entities[i].slot)};
        } else {
            const Run run = world.row_of(entities[i].slot);
            cells[i] = {columns.in(*run.table), run.row};
        }
        __builtin_prefetch(cells[i].column->at(cells[i].row));
    }
    const Shape& shape = world.shape(component);
    for (const auto [column, row] : cells.first(shape.refers() ? entities.size() : 0)) {
        world.collections().prefetch(load<BlockRef>(column->at(row)));
    }
    // Only a `fixed_list` moves the others when its oldest element goes.
    const std::size_t moved_bytes =
        may_drop && shape.storage == Shape::Storage::fixed_list ? most_fetched_bytes : 0;
    for (const auto [column, row] : cells.first(entities.size())) {
        if (const auto elements =
                world.collections().elements(shape, std::as_const(*column).at(row));
            elements.capacity() > 0) {
            __builtin_prefetch(elements.at(0));
            __builtin_prefetch(elements.at(elements.size()), 1);
            for (std::size_t at = cache_line_bytes;
                 at < std::min(moved_bytes, elements.size_bytes()); at += cache_line_bytes) {
                __builtin_prefetch(elements.at(0) + at, 1);
            }
        }
    }
}

/// The second choice of `erase_value`, when no element has the same bytes.
std::optional<Splice> erase_equal(const Elements& elements, const Field& type,
                                  std::span<const std::byte> wanted) {
    const auto at =
        holds_floats(type) ? find_equal(elements, type, wanted.data()) : elements.size();
    return at < elements.size() ? std::optional{Splice{at, 1}} : std::nullopt;
}

}  // namespace

void Transaction::edit(std::span<const Entity> entities, const Edit& edit, Edited& result) {
    const auto component = edit.elements.component;
    const Shape& shape = world_.shape(component);
    const auto goes_on = [&] { return result.skips || result.refused.empty(); };
    // A push that not even an empty list could take must not add the component.
    const bool may_be_too_long =
        edit.kind == Edit::Kind::push && shape.storage == Shape::Storage::fixed_list;
    if (edit.kind == Edit::Kind::push && edit.numbers.size() == 1 && edit.numbers[0] < 0) {
        expect_copies(entities.size(), edit.elements);
    }
    std::size_t first = 0;
    for (std::size_t i = 0; may_be_too_long && i < entities.size() && goes_on(); ++i) {
        if (!plan_splice(edit, i, shape, {}, shape.capacity)) {
            edit_from(entities.first(i), std::exchange(first, i + 1), edit, result);
            result.refused.push_back(static_cast<std::uint32_t>(i));
            result.reasons.push_back(ErrorCode::collection_full);
        }
    }
    if (goes_on()) {
        edit_from(entities, first, edit, result);
    }

    first = 0;
    for (std::size_t i = 0; observer_ != nullptr && i <= result.refused.size(); ++i) {
        const auto end = i < result.refused.size() ? result.refused[i] : entities.size();
        observer_->written(entities.subspan(first, end - first), component);
        first = end + 1;
    }
}

void Transaction::edit_from(std::span<const Entity> entities, std::size_t index, const Edit& edit,
                            Edited& result) {
    const auto component = edit.elements.component;
    SparseColumn* const sparse = world_.sparse_.find(component);
    const Values nothing{.component = component, .uniform = true};
    if (edit.adds_component() && sparse != nullptr) {
        write_sparse(entities.subspan(index), nothing);
    } else if (edit.adds_component()) {
        reshape(entities.subspan(index), table_mask({&nothing, 1}), {});
    }

    const bool may_drop =
        edit.kind != Edit::Kind::push || edit.numbers.size() != 1 || edit.numbers[0] >= 0;
    auto* const removed = result.keeps_removed ? &result.removed : nullptr;
    const bool is_relation = ruled_.editing(entities.subspan(index), component);
    std::array<Cell, edits_per_batch> cells;
    while (index < entities.size()) {
        const auto batch = entities.subspan(index, std::min(cells.size(), entities.size() - index));
        locate_cells(world_, sparse, component, batch, may_drop, cells);
        for (const auto [column, row] : std::span{cells}.first(batch.size())) {
            if (!edit_cell(*column, row, edit, index, removed,
                           is_relation ? &entities[index] : nullptr)) {
                const auto elements = world_.collections().elements(world_.shape(component),
                                                                    std::as_const(*column).at(row));
                result.refused.push_back(static_cast<std::uint32_t>(index));
                result.reasons.push_back(why_refused(edit, index, elements.size()));
                if (!result.skips) {
                    return;
                }
            }
            ++index;
        }
    }
}

// Inlined, so that what the entities share is worked out once. `linker` is the entity, if the
// collection is a relation.
[[gnu::always_inline]] inline bool Transaction::edit_cell(Column& column, std::uint32_t row,
                                                          const Edit& edit, std::size_t index,
                                                          std::vector<std::byte>* removed,
                                                          const Entity* linker) {
    const auto component = edit.elements.component;
    const Shape& shape = world_.shape(component);
    std::byte* const cell = column.at(row);
    auto elements = world_.collections_.elements(shape, cell);
    const auto length = CollectionStore::length_of(shape, cell);
    auto splice = plan_splice(edit, index, shape, elements, length);
    if (!splice && edit.kind == Edit::Kind::erase_value) {
        splice = erase_equal(elements, world_.catalog()[component].element, edit.elements[index]);
    }
    if (!splice) {
        return false;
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
        rehouse(column, row, component,
                std::max(size, static_cast<std::uint32_t>(std::min<std::uint64_t>(roomy, most))));
        elements = world_.collections_.elements(shape, cell);
    }

    const auto removed_bytes = std::size_t{splice->removed} * shape.element_bytes;
    std::byte* const saved = undo_.add_splice(column, component, {*splice, row}, removed_bytes);
    const auto given = splice->added > 0 ? edit.elements[index] : std::span<const std::byte>{};
    const auto added = given.last(std::size_t{splice->added} * shape.element_bytes);
    splice->apply(elements, added.data(), saved);
    if (linker != nullptr) {
        ruled_.spliced(component, linker->slot, {saved, removed_bytes}, added);
    }
    if (removed != nullptr) {
        removed->insert(removed->end(), saved, saved + removed_bytes);
    }
    if (splice->removed > splice->added && shape.refers()) {
        shrink(column, row, component);
    }
    return true;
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

}  // namespace ecsd::world
