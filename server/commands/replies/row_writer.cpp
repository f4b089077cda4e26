#include "commands/replies/row_writer.hpp"

#include <algorithm>

#include "commands/replies/row_encoder.hpp"
#include "world/scattered_rows.hpp"

namespace ecsd::commands {
namespace {

using world::Run;

/// Unlike rows share a part until filler makes their other components this many times larger.
constexpr std::size_t max_filler_factor = 4;

}  // namespace

RowWriter::RowWriter(const world::World& world, const Selection& selection, world::WorldTime now,
                     RowSink& sink)
    : world_(world),
      selection_(selection),
      now_(now),
      sink_(sink),
      rows_vary_((selection.others && world.sparse().any()) ||
                 (selection.names && !world.names().empty())),
      runs_(world.memory()),
      handles_(world.memory()) {
    for (std::size_t i = 0; i < selection.components.size(); ++i) {
        const auto component = selection.components[i];
        selected_row_bytes_ += cell_bytes(component) - (i < selection.required_count ? 1 : 0);
        if (world.shape(component).is_variable()) {
            variable_.push_back(component);
        }
        if (selection.others) {
            selected_.set(index_of(component));
        }
    }
    selected_row_bytes_ += selection.names && rows_vary_ ? sizeof(std::uint32_t) : 0;
    selected_row_bytes_ += selection.ttls && !world.deadlines().empty() ? sizeof(std::int64_t) : 0;
    if (!selection.others && !rows_vary_ && variable_.empty()) {
        fixed_rows_per_part_ = RowSink::part_bytes / selected_row_bytes_;
    }
}

// With its byte in `present`. A variable size has an offset, a capacity and a size.
std::size_t RowWriter::cell_bytes(ComponentId component) const noexcept {
    const auto& shape = world_.shape(component);
    return (shape.is_variable() ? 3 * sizeof(std::uint32_t) : shape.cell_bytes) + 1;
}

void RowWriter::add(Run run) {
    if (run.count > 0 && part_.rows + run.count <= fixed_rows_per_part_) {
        runs_.push_back(run);
        part_.rows += run.count;
        return;
    }
    while (run.count > 0) {
        Run piece{run.table, run.row, rows_vary_ ? alike_rows(run) : run.count};
        if (selection_.others) {
            admit_others(piece);
        }
        const auto row_bytes = selected_row_bytes_ + part_.other_row_bytes;
        const auto bytes =
            (part_.rows + piece.count) * row_bytes + part_.name_bytes + part_.content_bytes;
        bool fills = bytes >= RowSink::part_bytes;
        if (fills) {
            const auto excess = (bytes - RowSink::part_bytes) / row_bytes;
            piece.count -=
                static_cast<std::uint32_t>(std::min<std::size_t>(excess, piece.count - 1));
        }
        const auto fixed_count = piece.count;
        fills = take_contents(piece, row_bytes) || (fills && piece.count == fixed_count);
        runs_.push_back(piece);
        part_.rows += piece.count;
        part_.useful_other_bytes += piece.count * own_bytes_;
        if (rows_vary_ && selection_.names) {
            part_.name_bytes += world_.names().of(*run.table->slots(run.row)).size();
        }
        if (fills) {
            write_part();
        }
        run.row += piece.count;
        run.count -= piece.count;
    }
}

void RowWriter::add(std::span<const Entity> entities) {
    using world::ScatteredRows;
    while (!entities.empty()) {
        const auto run = world_.first_run(entities);
        if (run.count >= ScatteredRows::shortest_run || part_.rows >= fixed_rows_per_part_) {
            add(run);
            entities = entities.subspan(run.count);
            continue;
        }
        const auto batch = entities.first(
            std::min({entities.size(), ScatteredRows::most, fixed_rows_per_part_ - part_.rows}));
        // Reading a handle back from its row would be one more cache miss.
        if (handles_.size() == part_.rows) {
            handles_.insert(handles_.end(), batch.begin(), batch.end());
        }
        runs_.resize(runs_.size() + batch.size());
        std::ranges::transform(batch, runs_.end() - std::ssize(batch),
                               [this](Entity entity) { return world_.row_of(entity.slot); });
        part_.rows += batch.size();
        entities = entities.subspan(batch.size());
    }
}

void RowWriter::add(std::span<const Run> runs, std::size_t rows) {
    if (part_.rows + rows > fixed_rows_per_part_) {
        std::ranges::for_each(runs, [this](const Run& run) { add(run); });
        return;
    }
    runs_.insert(runs_.end(), runs.begin(), runs.end());
    part_.rows += rows;
}

// Counts in the rows' values of variable size, and cuts the run short if those fill the part.
bool RowWriter::take_contents(Run& run, std::size_t row_bytes) {
    content_bytes_.clear();
    const auto measure = [&](ComponentId component) {
        const auto& shape = world_.shape(component);
        const auto* range = selection_.range_of(component);
        content_bytes_.resize(run.count);
        auto bytes = content_bytes_.begin();
        world::CellFinder(world_, component).for_each(run, [&](const std::byte* cell) {
            const auto size =
                cell != nullptr ? world_.collections().elements(shape, cell).size() : 0;
            *bytes++ += std::size_t{range != nullptr ? range->within(size).count : size} *
                        shape.element_bytes;
        });
    };
    // Measuring far beyond where the part fills would be done again and again.
    constexpr std::uint32_t most_rows = 128;
    const auto is_variable = [&](ComponentId component) {
        return world_.shape(component).is_variable();
    };
    if (variable_.empty() && std::ranges::none_of(own_, is_variable)) {
        return false;
    }
    run.count = std::min(run.count, most_rows);
    std::ranges::for_each(variable_, measure);
    for (const auto component : own_) {
        if (is_variable(component)) {
            measure(component);
        }
    }
    for (std::uint32_t row = 0; row < run.count; ++row) {
        part_.content_bytes += content_bytes_[row];
        if ((part_.rows + row + 1) * row_bytes + part_.content_bytes >= RowSink::part_bytes) {
            run.count = row + 1;
            return true;
        }
    }
    return false;
}

// A row with a name or a sparse component to write stands alone.
std::uint32_t RowWriter::alike_rows(const Run& run) const noexcept {
    const std::span slots{run.table->slots(run.row), run.count};
    const auto first_unlike = std::ranges::find_if(slots, [&](std::uint32_t slot) {
        return (selection_.others && has_sparse_other(slot)) ||
               (selection_.names && !world_.names().of(slot).empty());
    });
    return std::max(1U, static_cast<std::uint32_t>(first_unlike - slots.begin()));
}

bool RowWriter::has_sparse_other(std::uint32_t slot) const noexcept {
    bool has = world_.sparse().any_of(slot);
    // Or a hidden one would show in where the parts end.
    if (has && selection_.readable) {
        has = false;
        world_.for_each_component(slot, [&](ComponentId component) {
            has = has || (world_.sparse().find(component) != nullptr &&
                          selection_.takes_as_other(component));
        });
    }
    return has;
}

void RowWriter::admit_others(const Run& run) {
    own_.clear();
    own_bytes_ = 0;
    std::size_t new_bytes = 0;
    const auto note = [&](ComponentId component) {
        if (!selected_.test(index_of(component)) && selection_.takes_as_other(component)) {
            own_.push_back(component);
            own_bytes_ += cell_bytes(component);
            new_bytes += part_.others.test(index_of(component)) ? 0 : cell_bytes(component);
        }
    };
    world_.for_each_component(*run.table->slots(run.row), note);

    const auto rows = part_.rows + run.count;
    const auto useful = part_.useful_other_bytes + run.count * own_bytes_ + rows * sizeof(Entity);
    const bool overflows = part_.rows * new_bytes > RowSink::part_bytes / 2;
    if (overflows || rows * (part_.other_row_bytes + new_bytes) > max_filler_factor * useful) {
        write_part();
        new_bytes = own_bytes_;
    }
    for (const auto component : own_) {
        part_.others.set(index_of(component));
    }
    part_.other_row_bytes += new_bytes;
}

void RowWriter::write_part() {
    records::ComponentList components = selection_.components;
    part_.others.for_each(
        [&](std::size_t id) { components.push_back(static_cast<ComponentId>(id)); });
    const auto bytes = part_.rows * (selected_row_bytes_ + part_.other_row_bytes) +
                       part_.name_bytes + part_.content_bytes +
                       (components.size() + 2) * RowSink::column_overhead_bytes;

    RowEncoder encoder(world_, selection_, runs_, handles_, part_.rows, sink_.prepare(bytes));
    sink_.add_rows(part_.rows, encoder.encode(components, part_.name_bytes, now_));
    wrote_any_ = true;
    runs_.clear();
    handles_.clear();
    part_ = {};
}

bool RowWriter::finish() {
    if (part_.rows > 0) {
        write_part();
    }
    return wrote_any_;
}

}  // namespace ecsd::commands
