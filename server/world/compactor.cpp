#include "world/compactor.hpp"

#include <new>

#include <ecsd/invariant.hpp>

namespace ecsd::world {
namespace {

constexpr std::size_t bytes_per_cost = 64;

/// The names, the deadlines, and the chains of sparse components.
constexpr std::uint32_t index_count = 3;

/// Returns the cost of copying a part, if it had anything to spare.
template <class Part>
std::size_t tighten_part(Part& part) {
    if (part.spare_bytes() == 0) {
        return 1;
    }
    part.tighten();
    return 1 + part.memory_bytes() / bytes_per_cost;
}

}  // namespace

bool Compactor::step(const Tuning& tuning) noexcept {
    if (phase_ == Phase::idle) {
        if (rounds_left_ == 0) {
            return false;
        }
        --rounds_left_;
        phase_ = Phase::survey_tables;
        cursor_ = 0;
        surveyed_bytes_ = 0;
    }
    try {
        for (std::size_t cost = 0; cost < tuning.step_size && phase_ != Phase::idle;) {
            cost += advance(tuning);
        }
    } catch (const std::bad_alloc&) {
        phase_ = Phase::idle;
    }
    return phase_ != Phase::idle;
}

std::size_t Compactor::advance(const Tuning& tuning) {
    if (cursor_ >= phase_length()) {
        cursor_ = 0;
        phase_ = phase_ == Phase::tighten_indexes
                     ? Phase::idle
                     : static_cast<Phase>(static_cast<int>(phase_) + 1);
        return 0;
    }
    const auto next = cursor_++;
    switch (phase_) {
        case Phase::survey_tables:
        case Phase::tighten_tables:
            return visit_table(next);
        case Phase::survey_sparse:
        case Phase::tighten_sparse:
            return visit_sparse(ComponentId{next});
        case Phase::survey_blocks:
            surveyed_bytes_ += world_.collections_.survey(next);
            return 1;
        case Phase::decide:
            if (is_worth_compacting(tuning)) {
                world_.collections_.plan_compaction();
                world_.names_.plan_compaction();
            } else {
                phase_ = Phase::idle;
            }
            return 1;
        case Phase::move_values:
            return move_values(next);
        case Phase::tighten_indexes:
            return tighten_index(next);
        case Phase::idle:
            break;
    }
    broken_invariant("a compactor advances only within a round");
}

std::uint32_t Compactor::phase_length() const noexcept {
    switch (phase_) {
        case Phase::survey_tables:
        case Phase::tighten_tables:
            return world_.tables_.index_bound();
        case Phase::survey_sparse:
        case Phase::tighten_sparse:
            return static_cast<std::uint32_t>(world_.catalog_.id_bound());
        case Phase::survey_blocks:
            return world_.collections_.entry_bound();
        case Phase::move_values:
            return world_.collections_.block_count() > 0 || !world_.names_.empty()
                       ? world_.entities().slot_count()
                       : 0;
        case Phase::tighten_indexes:
            return index_count;
        case Phase::decide:
        case Phase::idle:
            break;
    }
    return 1;
}

bool Compactor::is_worth_compacting(const Tuning& tuning) const noexcept {
    const auto spare = surveyed_bytes_ + world_.collections_.spare_bytes() +
                       world_.names_.spare_bytes() + world_.deadlines_.spare_bytes() +
                       world_.sparse_.spare_bytes();
    return spare >= tuning.least_spare_bytes &&
           100 * spare >= tuning.least_spare_percent * world_.memory_bytes();
}

std::size_t Compactor::visit_table(std::uint32_t id) {
    if (!world_.tables_.contains(id)) {
        return 1;
    }
    Table& table = *world_.tables_[id];
    if (phase_ == Phase::tighten_tables) {
        return table.members().size() + tighten_part(table);
    }
    surveyed_bytes_ += table.spare_bytes();
    return table.members().size() + 1;
}

std::size_t Compactor::visit_sparse(ComponentId component) {
    SparseColumn* const column = world_.sparse_.find(component);
    if (column != nullptr && phase_ == Phase::tighten_sparse) {
        return tighten_part(*column);
    }
    surveyed_bytes_ += column != nullptr ? column->spare_bytes() : 0;
    return 1;
}

// By slot, since rows move between steps and slots do not.
std::size_t Compactor::move_values(std::uint32_t slot) {
    if (!world_.is_live(slot)) {
        return 1;
    }
    std::size_t cells = 1;
    std::size_t copied = world_.names_.compact(slot);
    const auto visit = [&](ComponentId component, Column* column, std::uint32_t row) {
        ++cells;
        copied +=
            world_.shape(component).refers() ? world_.collections_.compact(column->at(row)) : 0;
    };
    const Run run = world_.row_of(slot);
    for (auto& [component, column] : run.table->members()) {
        visit(component, &column, run.row);
    }
    world_.sparse_.for_each_of(slot, [&](ComponentId component) {
        SparseColumn& column = *world_.sparse_.find(component);
        visit(component, column.values(), *column.row_of(slot));
    });
    return cells + copied / bytes_per_cost;
}

std::size_t Compactor::tighten_index(std::uint32_t number) {
    if (number == 0) {
        return tighten_part(world_.names_);
    }
    return number == 1 ? tighten_part(world_.deadlines_) : tighten_part(world_.sparse_);
}

}  // namespace ecsd::world
