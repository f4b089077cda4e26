#include "query/execution/reads.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "query/execution/document_reads.hpp"
#include "query/kernels/interval_sweep.hpp"
#include "types/field.hpp"
#include "world/scattered_rows.hpp"
#include "world/vector_code.hpp"

namespace ecsd::query {
namespace {

/// Of one number of what a node finds, as it is stored.
std::size_t stored_bytes(const Node& node) {
    return node.type == Type::text ? sizeof(std::string_view)
                                   : Field{.type = node.stored}.element_size();
}

Values in_place(const Node& node, const std::byte* first_cell, std::size_t cell_bytes) {
    return {.width = node.width,
            .data = first_cell + node.offset,
            .step = cell_bytes,
            .part_step = node.width > 1 ? stored_bytes(node) : 0};
}

/// `fetch(row, out, bytes)` writes one row's value, or returns false if that is absent.
template <class Fetch>
Values fetched(const Node& node, std::size_t count, Fetch fetch) {
    const std::size_t bytes = node.width * stored_bytes(node);
    Values values{.width = node.width,
                  .step = bytes,
                  .part_step = node.width > 1 ? stored_bytes(node) : 0,
                  .storage = std::make_unique<std::byte[]>(count * bytes)};
    values.data = values.storage.get();
    std::uint8_t* __restrict const present = values.make_presence(count);
    std::byte* __restrict const out = values.storage.get();
    for (std::size_t i = 0; i < count; ++i) {
        present[i] = fetch(i, out + i * bytes, bytes) ? 1 : 0;
    }
    values.present = count_marks(present, count) < count ? present : nullptr;
    return values;
}

Values from_cells(const Node& node, const std::byte* const* cells, std::size_t count) {
    for (std::size_t row = 0; row < std::min(count, world::fetch_distance); ++row) {
        __builtin_prefetch(cells[row]);
    }
    return fetched(node, count, [&](std::size_t row, std::byte* out, std::size_t bytes) {
        if (row + world::fetch_distance < count) {
            __builtin_prefetch(cells[row + world::fetch_distance]);
        }
        if (cells[row] != nullptr) {
            world::with_known_size(
                bytes, [&](auto size) { std::memcpy(out, cells[row] + node.offset, size); });
        }
        return cells[row] != nullptr;
    });
}

Values from_structs(const world::World& world, const Node& node, const Batch& batch) {
    for (const Draft& draft : batch.drafts) {
        if (draft.component == node.component) {
            const auto row = batch.first_place - draft.first_place;
            return in_place(node, draft.cells + row * draft.cell_bytes, draft.cell_bytes);
        }
    }
    if (batch.run.table != nullptr && world.catalog().contains(node.component) &&
        world.sparse().find(node.component) == nullptr) {
        const auto* column = world::ColumnFinder(world, node.component).in(*batch.run.table);
        return column != nullptr ? in_place(node, column->at(batch.run.row), column->value_bytes())
                                 : Values::absent(node.width);
    }
    Cells cells;
    find_cells(world, batch, node.component, cells);
    return from_cells(node, cells.data(), batch.count);
}

// Text and documents are set whole, so each lies in one piece.
Values from_contents(const world::World& world, const Node& node, const Batch& batch) {
    if (!world.catalog().contains(node.component)) {
        return Values::absent(node.width);
    }
    Cells cells;
    find_cells(world, batch, node.component, cells);
    const world::Shape shape = world.shape(node.component);
    return fetched(node, batch.count, [&](std::size_t row, std::byte* out, std::size_t bytes) {
        if (cells[row] == nullptr) {
            return false;
        }
        const auto elements = world.collections().elements(shape, cells[row]);
        if (node.source == Source::length) {
            store(out, elements.size());
            return true;
        }
        const std::span content{elements.size() > 0 ? elements.at(0) : nullptr, elements.size()};
        if (node.source == Source::document) {
            return read_in_document(node, content, bytes, out);
        }
        store(out, as_text(content));
        return true;
    });
}

Values from_slots(const Setting& setting, const Node& node, const Batch& batch) {
    const world::World& world = setting.world;
    if (node.source == Source::entity && batch.run.table != nullptr) {
        Values handles = Values::make(Lane::int64, batch.count);
        world.handles_of(batch.run, reinterpret_cast<Entity*>(handles.own_part(0)));
        return handles;
    }
    return fetched(node, batch.count, [&](std::size_t row, std::byte* out, std::size_t /*bytes*/) {
        const auto slot = batch.slots[row];
        if (slot == no_slot || !batch.wants(row)) {
            return false;
        }
        if (node.source == Source::entity) {
            store(out, world.entities().handle_at(slot));
            return true;
        }
        if (node.source == Source::name) {
            const auto name = world.names().of(slot);
            store(out, name);
            return !name.empty();
        }
        const std::chrono::microseconds left{
            world::ttl_us(world.deadlines().of(slot), setting.now)};
        store(out, std::chrono::duration<double>(left).count());
        return left.count() >= 0;
    });
}

/// In the node's stored type, and so in no lane yet.
Values stored_values(const Setting& setting, const Node& node, const Batch& batch) {
    switch (node.source) {
        case Source::field:
            return from_structs(setting.world, node, batch);
        case Source::element:
            return from_cells(node, batch.elements, batch.count);
        case Source::length:
        case Source::text:
        case Source::document:
            return from_contents(setting.world, node, batch);
        case Source::entity:
        case Source::name:
        case Source::ttl:
            break;
    }
    return from_slots(setting, node, batch);
}

/// Returns the bits that are set in any of their sizes, where that of a negative `n` is `-n - 1`.
template <class T, class Step>
[[gnu::always_inline]] inline std::uint64_t widen(const std::byte* first, Step step,
                                                  std::size_t count, std::byte* __restrict out) {
    using Size = std::make_unsigned_t<T>;
    Size sizes = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const auto number = load<T>(first + i * step);
        sizes |= static_cast<Size>(std::cmp_less(number, 0) ? ~number : number);
        store(out + i * sizeof(std::int64_t), static_cast<std::int64_t>(number));
    }
    return sizes;
}

/// A loop is vectorised only if its step is a constant. These are the structs of one or two
/// numbers.
template <class T>
[[gnu::always_inline]] inline std::uint64_t widen_by_step(const std::byte* first, std::size_t step,
                                                          std::size_t count, std::byte* out) {
    if (step == sizeof(T)) {
        return widen<T>(first, std::integral_constant<std::size_t, sizeof(T)>{}, count, out);
    }
    if (step == 2 * sizeof(T)) {
        return widen<T>(first, std::integral_constant<std::size_t, 2 * sizeof(T)>{}, count, out);
    }
    return widen<T>(first, step, count, out);
}

ECSD_VECTOR_CODE std::uint64_t widen_integers(FieldType type, const std::byte* first,
                                              std::size_t step, std::size_t count, std::byte* out) {
    switch (type) {
        case FieldType::int8:
            return widen<std::int8_t>(first, step, count, out);
        case FieldType::uint8:
            return widen<std::uint8_t>(first, step, count, out);
        case FieldType::int16:
            return widen<std::int16_t>(first, step, count, out);
        case FieldType::uint16:
            return widen<std::uint16_t>(first, step, count, out);
        case FieldType::int32:
            return widen_by_step<std::int32_t>(first, step, count, out);
        case FieldType::uint32:
            return widen_by_step<std::uint32_t>(first, step, count, out);
        case FieldType::int64:
            return widen_by_step<std::int64_t>(first, step, count, out);
        default:
            return widen_by_step<std::uint64_t>(first, step, count, out);
    }
}

Values loaded(const Values& stored, FieldType type, Lane lane, std::size_t count) {
    Values values = Values::make(lane, count, stored.width);
    const Kernel kernel = load_kernel(best_instructions(), lane, type);
    for (std::size_t part = 0; part < stored.width; ++part) {
        kernel({values.own_part(part), stored.part(part), nullptr, values.step, stored.step, 0,
                count});
    }
    return values;
}

// The magnitude comes from the values themselves, so even a `long` is mostly computed in 64 bits.
Values loaded_integers(const Values& stored, FieldType type, std::size_t count) {
    Values values = Values::make(Lane::int64, count, stored.width);
    std::uint64_t sizes = 0;
    for (std::size_t part = 0; part < stored.width; ++part) {
        sizes |= widen_integers(type, stored.part(part), stored.step, count, values.own_part(part));
    }
    values.magnitude = static_cast<unsigned>(std::bit_width(sizes)) + 1;
    return values.magnitude > 64 ? loaded(stored, type, Lane::int128, count) : std::move(values);
}

Values loaded_handles(const Values& stored, std::size_t count) {
    Values values = Values::make(Lane::int64, count);
    std::byte* __restrict const out = values.own_part(0);
    for (std::size_t i = 0; i < count; ++i) {
        store(out + i * sizeof(std::int64_t), expressions::handle_number(stored.at<Entity>(i)));
    }
    return values;
}

Values read_values(const Setting& setting, const Node& node, const Batch& batch) {
    Values stored = stored_values(setting, node, batch);
    Values values;
    if (node.type == Type::integer && node.stored == FieldType::int64 &&
        stored.step == sizeof(std::int64_t)) {
        stored.lane = Lane::int64;
        return stored;
    }
    if (node.type == Type::integer) {
        values = loaded_integers(stored, node.stored, batch.count);
    } else if (node.type == Type::handle) {
        values = loaded_handles(stored, batch.count);
    } else if (node.type == Type::truth) {
        // A damaged record may take any byte for a bool.
        values = as_marks({.data = stored.data, .step = stored.step}, batch.count);
    } else if (node.type == Type::float64 && node.stored != FieldType::float64) {
        values = loaded(stored, node.stored, Lane::float64, batch.count);
    } else {
        stored.lane = node.type == Type::float32   ? Lane::float32
                      : node.type == Type::float64 ? Lane::float64
                                                   : Lane::text;
        return stored;
    }
    values.inherit_absence(stored, batch.count);
    return values;
}

void mark_holders(const world::World& world, ComponentId component, const Batch& batch,
                  std::uint8_t* marks) {
    const bool is_defined = world.catalog().contains(component);
    if (!is_defined || (batch.run.table != nullptr && world.sparse().find(component) == nullptr)) {
        std::memset(marks, is_defined && batch.run.table->has(component) ? 1 : 0, batch.count);
        return;
    }
    for (std::size_t i = 0; i < batch.count; ++i) {
        marks[i] = batch.slots[i] != no_slot && world.has(batch.slots[i], component) ? 1 : 0;
    }
}

}  // namespace

Values look(const Setting& setting, const Node& node, const Batch& batch) {
    if (node.op == Op::read) {
        return read_values(setting, node, batch);
    }
    Values marks = Values::make(Lane::truth, batch.count);
    if (node.op == Op::has) {
        mark_holders(setting.world, node.component, batch, marks.own_marks());
    } else {
        mark_within(setting, node, batch, marks.own_marks());
    }
    return marks;
}

void mark_within(const Setting& setting, const Node& node, const Batch& batch,
                 std::uint8_t* marks) {
    const Values stored = stored_values(setting, node, batch);
    sweep_interval(node.stored == FieldType::handle ? FieldType::uint64 : node.stored,
                   {node.bits[0], node.bits[1], node.comparison == Comparison::not_equal},
                   stored.data, stored.step, {marks, batch.count});
    keep_marks(marks, stored.present, batch.count);
}

Batch follow(const world::World& world, const Values& handles, const Batch& batch, Slots& room) {
    for (std::size_t i = 0; i < batch.count; ++i) {
        const Entity entity = expressions::handle_from(handles.at<std::int64_t>(i));
        const bool leads = batch.wants(i) && handles.has(i) && world.entities().contains(entity);
        room[i] = leads ? entity.slot : no_slot;
    }
    return {batch.count, room.data()};
}

}  // namespace ecsd::query
