#include "world/transaction/sweep.hpp"

#include <algorithm>
#include <utility>

#include "world/scattered_rows.hpp"

namespace ecsd::world {
namespace {

/// Inlined, or GCC drops the call as one that has no effect.
[[gnu::always_inline]] inline void prefetch_short_runs(ColumnFinder columns,
                                                       std::span<const Run> runs) noexcept {
    for (const Run& run : runs) {
        if (const Column* column = columns.in(*run.table);
            column != nullptr && run.count < ScatteredRows::shortest_run) {
            __builtin_prefetch(column->at(run.row));
        }
    }
}

}  // namespace

Runs runs_of(const World& world, std::span<const Entity> entities) {
    Runs runs(world.memory());
    while (!entities.empty()) {
        if (const Run run = world.first_run(entities);
            run.count >= std::min(ScatteredRows::shortest_run, entities.size())) {
            runs.push_back(run);
            entities = entities.subspan(run.count);
        } else {
            const ScatteredRows batch(world, entities);
            runs.insert(runs.end(), batch.rows().begin(), batch.rows().end());
            entities = entities.subspan(batch.rows().size());
        }
    }
    return runs;
}

Sweep::Sweep(const World& world, SparseStore& sparse, std::unique_ptr<Rewrite> rewrite, Runs runs)
    : rewrite_(std::move(rewrite)), runs_(std::move(runs)) {
    cells_.reserve(inputs().size());
    for (const auto& input : inputs()) {
        cells_.push_back({sparse.find(input.component), {world, input.component}});
        has_sparse_ = has_sparse_ || cells_.back().sparse != nullptr;
    }
}

void Sweep::run(UndoLog* undo) {
    for (std::size_t next = 0; next < runs_.size(); ++next) {
        if (next % fetch_distance == 0) {
            const auto batch = runs().subspan(next, std::min(fetch_distance, runs_.size() - next));
            for (const Cells& cells : cells_) {
                prefetch_short_runs(cells.finder, batch);
            }
        }
        Run rest = runs_[next];
        while (rest.count > 0) {
            const auto rows = locate(rest);
            if (undo != nullptr) {
                undo->progress(rows * rewrite_->cost());
                save(rows, *undo);
            }
            rewrite_->run(rows);
            rest.row += rows;
            rest.count -= rows;
        }
    }
}

std::uint32_t Sweep::locate(const Run& run) noexcept {
    const auto* slots = has_sparse_ ? run.table->slots(run.row) : nullptr;
    for (std::size_t i = 0; Cells& cells : cells_) {
        const bool is_sparse = cells.sparse != nullptr;
        cells.column = is_sparse ? cells.sparse->values() : cells.finder.in(*run.table);
        cells.row = is_sparse ? *cells.sparse->row_of(slots[0]) : run.row;
        rewrite_->bind(i++, cells.column->at(cells.row));
    }
    if (!has_sparse_) {
        return run.count;
    }
    std::uint32_t rows = 1;
    const auto goes_on = [&](const Cells& cells) {
        return cells.sparse == nullptr || ((cells.row + rows) % chunk_rows != 0 &&
                                           cells.sparse->row_of(slots[rows]) == cells.row + rows);
    };
    while (rows < run.count && std::ranges::all_of(cells_, goes_on)) {
        ++rows;
    }
    return rows;
}

void Sweep::save(std::uint32_t rows, UndoLog& undo) {
    // Up to this size, one copy of whole cells is quicker than picking out their parts.
    constexpr std::uint32_t small_cell_bytes = 64;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        const auto& input = inputs()[i];
        if (!input.is_written()) {
            continue;
        }
        const bool is_small = input.cell_bytes <= small_cell_bytes;
        const auto offset = is_small ? 0 : input.written_begin;
        const auto size = is_small ? input.cell_bytes : input.written_end - offset;
        std::byte* saved = undo.prepare(std::size_t{rows} * size);
        copy_strided(saved, size, cells_[i].column->at(cells_[i].row) + offset, input.cell_bytes,
                     size, rows);
        undo.add({.kind = Step::Kind::overwritten,
                  .row = cells_[i].row,
                  .count = rows,
                  .offset = offset,
                  .size = size,
                  .column = cells_[i].column,
                  .saved = saved});
    }
}

}  // namespace ecsd::world
