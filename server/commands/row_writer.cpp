#include "row_writer.hpp"

#include <algorithm>
#include <cstring>

#include "failure.hpp"
#include "row_encoder.hpp"

namespace ecsd::commands {
namespace {

using world::index_of;
using world::Run;

/// A column's table, and the alignment of its data.
constexpr std::size_t column_overhead_bytes = 128;

/// Unlike rows share a part until filler makes their other components this many times larger.
constexpr std::size_t max_filler_factor = 4;

}  // namespace

Result<Selection> Selection::read(Context& context, const wire::Selection* selection) {
    if (selection == nullptr) {
        return Selection{};
    }
    auto required = find_components(context, selection->components());
    ECSD_TRY(required);
    const auto optional = find_components(context, selection->optional());
    ECSD_TRY(optional);
    const auto required_count = required->size();
    Selection result{std::move(*required), required_count, selection->others(), selection->names()};
    for (const auto component : *optional) {
        result.components.push_back(component);
    }
    if (result.components.size() > max_components) {
        return failure(ErrorCode::limit_exceeded, "a selection lists at most {} components",
                       max_components);
    }
    return result;
}

RowWriter::RowWriter(const world::World& world, const Selection& selection, ReplyWriter& reply)
    : world_(world),
      selection_(selection),
      reply_(reply),
      rows_vary_((selection.others && world.sparse().any()) ||
                 (selection.names && !world.names().empty())),
      runs_(world.memory()) {
    for (std::size_t i = 0; i < selection.components.size(); ++i) {
        const auto component = selection.components[i];
        selected_row_bytes_ += cell_bytes(component) - (i < selection.required_count ? 1 : 0);
        if (selection.others) {
            selected_.set(index_of(component));
        }
    }
    selected_row_bytes_ += selection.names && rows_vary_ ? sizeof(std::uint32_t) : 0;
}

// With its byte in `present`.
std::size_t RowWriter::cell_bytes(ComponentId component) const noexcept {
    return world_.catalog()[component].size() + 1;
}

void RowWriter::add(Run run) {
    while (run.count > 0) {
        Run piece{run.table, run.row, rows_vary_ ? alike_rows(run) : run.count};
        if (selection_.others) {
            admit_others(piece);
        }
        const auto row_bytes = selected_row_bytes_ + part_.other_row_bytes;
        const auto bytes = (part_.rows + piece.count) * row_bytes + part_.name_bytes;
        const bool fills = bytes >= ReplyWriter::part_bytes;
        if (fills) {
            const auto excess = (bytes - ReplyWriter::part_bytes) / row_bytes;
            piece.count -=
                static_cast<std::uint32_t>(std::min<std::size_t>(excess, piece.count - 1));
        }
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

// A row with a name or a sparse component to write stands alone.
std::uint32_t RowWriter::alike_rows(const Run& run) const noexcept {
    const std::span slots{run.table->slots(run.row), run.count};
    const auto first_unlike = std::ranges::find_if(slots, [&](std::uint32_t slot) {
        return (selection_.others && world_.sparse().any_of(slot)) ||
               (selection_.names && !world_.names().of(slot).empty());
    });
    return std::max(1U, static_cast<std::uint32_t>(first_unlike - slots.begin()));
}

void RowWriter::admit_others(const Run& run) {
    own_.clear();
    own_bytes_ = 0;
    std::size_t new_bytes = 0;
    const auto note = [&](ComponentId component) {
        if (!selected_.test(index_of(component))) {
            own_.push_back(component);
            own_bytes_ += cell_bytes(component);
            new_bytes += part_.others.test(index_of(component)) ? 0 : cell_bytes(component);
        }
    };
    run.table->mask().for_each([&](std::size_t id) { note(static_cast<ComponentId>(id)); });
    world_.sparse().for_each_of(*run.table->slots(run.row), note);

    const auto rows = part_.rows + run.count;
    const auto useful = part_.useful_other_bytes + run.count * own_bytes_ + rows * sizeof(Entity);
    const bool overflows = part_.rows * new_bytes > ReplyWriter::part_bytes / 2;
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
    ComponentList components = selection_.components;
    part_.others.for_each(
        [&](std::size_t id) { components.push_back(static_cast<ComponentId>(id)); });
    const auto bytes = part_.rows * (selected_row_bytes_ + part_.other_row_bytes) +
                       part_.name_bytes + (components.size() + 2) * column_overhead_bytes;

    RowEncoder encoder(world_, runs_, part_.rows, reply_.prepare(bytes));
    reply_.add(part_.rows, encoder.encode(components, selection_.required_count, part_.name_bytes));
    wrote_any_ = true;
    runs_.clear();
    part_ = {};
}

void RowWriter::finish() {
    if (part_.rows > 0) {
        write_part();
    } else if (!wrote_any_) {
        reply_.add(0);
    }
}

void write_handles(ReplyWriter& reply, std::span<const Entity> entities) {
    if (entities.empty()) {
        reply.add(0);
    }
    constexpr std::size_t per_part = ReplyWriter::part_bytes / sizeof(Entity);
    while (!entities.empty()) {
        const auto part = entities.first(std::min(entities.size(), per_part));
        auto& frame = reply.prepare(part.size_bytes());
        std::byte* data = nullptr;
        const auto handles = frame.add_vector(part.size(), sizeof(Entity), sizeof(Entity), data);
        std::memcpy(data, part.data(), part.size_bytes());
        reply.add(part.size(), wire::CreateRows(frame.builder(), handles));
        entities = entities.subspan(part.size());
    }
}

}  // namespace ecsd::commands
