#include "commands/replies/row_encoder.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <ecsd/small_list.hpp>

#include "base/raw_bytes.hpp"
#include "wire/write_table.hpp"
#include "world/scattered_rows.hpp"

namespace ecsd::commands {

using flatbuffers::Offset;
using flatbuffers::uoffset_t;

namespace {

/// The protocol promises it, so that a client can bound what a frame's runs expand to.
constexpr std::size_t least_row_bytes_for_runs = 4;
constexpr std::size_t least_mean_run = 16;

using HandleRuns = SmallList<wire::HandleRun, 8>;

/// None, if they would be short. It goes by the handles alone, since where rows lie would show a
/// token the components that are hidden from it.
HandleRuns long_runs_of(std::span<const Entity> handles) {
    HandleRuns runs;
    for (const auto most = handles.size() / least_mean_run; !handles.empty();) {
        if (runs.size() == most) {
            return {};
        }
        const auto first = handles.front();
        const auto count = world::consecutive_handles(handles);
        runs.push_back({{first.slot, first.generation}, static_cast<std::uint32_t>(count)});
        handles = handles.subspan(count);
    }
    return runs;
}

}  // namespace

Offset<wire::Rows> RowEncoder::encode(std::span<const ComponentId> components,
                                      std::size_t name_bytes, world::WorldTime now) {
    SmallList<Offset<wire::Column>, 8> columns;
    std::size_t row_bytes = 0;
    for (const auto component : components) {
        row_bytes += world_.catalog()[component].size();
        columns.push_back(
            column(world_.catalog()[component], columns.size() < selection_.required_count));
    }
    const auto name_list = name_bytes > 0 ? names(name_bytes) : Offset<wire::Strings>{};
    const auto ttl_list = selection_.ttls && !world_.deadlines().empty() ? ttls(now) : 0;
    const auto [handle_list, handle_runs] =
        handles(selection_.handle_runs && row_bytes >= least_row_bytes_for_runs);
    auto& builder = frame_.builder();
    return write_table<wire::CreateRows>(builder, handle_list,
                                         builder.CreateVector(columns.data(), columns.size()),
                                         name_list, ttl_list, handle_runs);
}

RowEncoder::Handles RowEncoder::handles(bool may_be_runs) {
    const auto size_before = frame_.size();
    std::byte* data = nullptr;
    const auto vector = frame_.add_vector(rows_, sizeof(Entity), sizeof(Entity), data);
    const std::span list{reinterpret_cast<Entity*>(data), rows_};
    world_.handles_of(runs_.subspan(known_.size()), std::ranges::copy(known_, list.data()).out);
    const auto runs = may_be_runs ? long_runs_of(list) : HandleRuns{};
    if (runs.empty()) {
        return {.list = vector};
    }
    auto& builder = frame_.builder();
    builder.PopBytes(frame_.size() - size_before);
    return {.runs = builder.CreateVectorOfStructs(runs.data(), runs.size()).o};
}

Offset<wire::Strings> RowEncoder::names(std::size_t name_bytes) {
    std::byte* out = nullptr;
    const auto text = frame_.add_vector(name_bytes, 1, 1, out);
    for_each_slot([&](std::uint32_t slot) {
        out = std::ranges::copy(std::as_bytes(std::span{world_.names().of(slot)}), out).out;
    });

    const auto offsets = frame_.add_vector(rows_ + 1, sizeof(uoffset_t), sizeof(uoffset_t), out);
    std::uint32_t end = 0;
    store(out, end);
    for_each_slot([&](std::uint32_t slot) {
        end += static_cast<std::uint32_t>(world_.names().of(slot).size());
        store(out += sizeof end, end);
    });
    return wire::CreateStrings(frame_.builder(), text, offsets);
}

Offset<wire::Column> RowEncoder::column(const Component& component, bool required) {
    const auto present = required ? 0 : presence(component.id);
    if (component.is_variable()) {
        return variable_column(component, present);
    }
    uoffset_t data = 0;
    if (component.size() > 0) {
        std::byte* out = nullptr;
        data = frame_.add_vector(rows_ * component.size(), 1, frame_alignment, out);
        if (component.sparse) {
            copy_from_sparse(component, out);
        } else {
            copy_from_tables(component, out);
        }
    }
    const auto ref = ref_of(component);
    return write_table<wire::CreateColumn>(frame_.builder(), &ref, data, 0U, false, present);
}

template <class Number>
uoffset_t RowEncoder::number_for_each_cell(ComponentId component, std::size_t leading_zeros,
                                           Number number) {
    constexpr auto width = sizeof(std::uint32_t);
    std::byte* out = nullptr;
    const auto vector = frame_.add_vector(leading_zeros + rows_, width, width, out);
    out = std::fill_n(out, leading_zeros * width, std::byte{});
    for_each_cell(component, [&](const std::byte* cell) {
        store<std::uint32_t>(out, number(cell));
        out += width;
    });
    return vector;
}

Offset<wire::Column> RowEncoder::variable_column(const Component& component, uoffset_t present) {
    const auto& shape = world_.shape(component.id);
    const auto* range = selection_.range_of(component.id);
    const auto elements_in = [&](const std::byte* cell) {
        return cell != nullptr ? world_.collections().elements(shape, cell) : world::Elements{};
    };
    const auto extent_of = [&](const world::Elements& all) {
        return range != nullptr ? range->within(all.size()) : ElementRange::Extent{0, all.size()};
    };

    std::uint32_t end = 0;
    const auto offsets = number_for_each_cell(component.id, 1, [&](const std::byte* cell) {
        return end += extent_of(elements_in(cell)).count * shape.element_bytes;
    });
    std::byte* out = nullptr;
    const auto data = frame_.add_vector(end, 1, frame_alignment, out);
    for_each_cell(component.id, [&](const std::byte* cell) {
        const auto all = elements_in(cell);
        const auto [first, count] = extent_of(all);
        out = all.read(first, count, out);
    });

    uoffset_t capacities = 0;
    if (component.is(CollectionKind::array_ring)) {
        capacities = number_for_each_cell(component.id, 0, [&](const std::byte* cell) {
            return cell != nullptr ? world::CollectionStore::length_of(shape, cell) : 0;
        });
    }
    uoffset_t sizes = 0;
    if (range != nullptr) {
        sizes = number_for_each_cell(
            component.id, 0, [&](const std::byte* cell) { return elements_in(cell).size(); });
    }
    const auto ref = ref_of(component);
    return wire::CreateColumn(frame_.builder(), &ref, data, {}, false, present, offsets, capacities,
                              sizes);
}

uoffset_t RowEncoder::ttls(world::WorldTime now) {
    bool any = false;
    for_each_slot([&](std::uint32_t slot) {
        any = any || world_.deadlines().of(slot) != world::no_deadline;
    });
    if (!any) {
        return 0;
    }
    std::byte* out = nullptr;
    const auto vector = frame_.add_vector(rows_, sizeof(std::int64_t), sizeof(std::int64_t), out);
    for_each_slot([&](std::uint32_t slot) {
        store(out, world::ttl_us(world_.deadlines().of(slot), now));
        out += sizeof(std::int64_t);
    });
    return vector;
}

uoffset_t RowEncoder::presence(ComponentId component) {
    const auto* sparse = world_.sparse().find(component);
    bool all = true;
    if (sparse != nullptr) {
        for_each_slot([&](std::uint32_t slot) { all = all && sparse->contains(slot); });
    } else {
        all =
            std::ranges::all_of(runs_, [&](const auto& run) { return run.table->has(component); });
    }
    if (all) {
        return 0;
    }

    std::byte* out = nullptr;
    const auto vector = frame_.add_vector(rows_, 1, 1, out);
    if (sparse != nullptr) {
        for_each_slot([&](std::uint32_t slot) { *out++ = std::byte{sparse->contains(slot)}; });
    } else {
        for (const auto& run : runs_) {
            out = std::fill_n(out, run.count, std::byte{run.table->has(component)});
        }
    }
    return vector;
}

void RowEncoder::copy_from_tables(const Component& component, std::byte* start) const {
    // Scattered rows are found a batch at a time, so that their cache misses overlap.
    static constexpr std::size_t batch_runs = world::ScatteredRows::most;
    world::with_known_size(component.size(), [&](auto size) {
        std::byte* out = start;
        world::ColumnFinder columns(world_, component.id);
        std::array<const std::byte*, batch_runs> cells;
        for (std::size_t first = 0; first < runs_.size(); first += batch_runs) {
            const auto batch = runs_.subspan(first, std::min(batch_runs, runs_.size() - first));
            for (std::size_t i = 0; i < batch.size(); ++i) {
                const auto* column = columns.in(*batch[i].table);
                cells[i] = column != nullptr ? column->at(batch[i].row) : nullptr;
                if (column != nullptr) {
                    world::fetch_cell(cells[i], size);
                }
            }
            for (std::size_t i = 0; i < batch.size(); ++i) {
                const std::byte* const cell = cells[i];
                const std::size_t count = batch[i].count;
                if (cell == nullptr) {
                    std::memset(out, 0, count * size);
                } else if (count == 1) {
                    std::memcpy(out, cell, size);
                } else {
                    std::memcpy(out, cell, count * size);
                }
                out += count * size;
            }
        }
    });
}

void RowEncoder::copy_from_sparse(const Component& component, std::byte* out) const {
    const auto& sparse = *world_.sparse().find(component.id);
    const std::size_t size = component.size();
    for_each_slot([&](std::uint32_t slot) {
        if (const auto row = sparse.row_of(slot)) {
            std::memcpy(out, sparse.values()->at(*row), size);
        } else {
            std::memset(out, 0, size);
        }
        out += size;
    });
}

}  // namespace ecsd::commands
