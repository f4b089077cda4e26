// The part of `OutputDecoder` that checks rows, after which they are read in place.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "canonical/document.hpp"
#include "cpp/replies/output_decoder.hpp"
#include "types/description.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {
namespace {

/// A frame, and the handles that runs in it stand for. Its pool outlives them.
struct ExpandedFrame {
    std::shared_ptr<const SharedFrame> frame;
    Frame handles;
};

// A handle's slot is the low half of its bytes.
Entity* expand(const wire::HandleRun& run, Entity* out) {
    const auto first = load<std::uint64_t>(&run.first());
    const std::size_t count = run.count();
    for (std::size_t i = 0; i < count; ++i) {
        store(out + i, first + i);
    }
    return out + count;
}

template <class T>
std::span<const T> span_of(const flatbuffers::Vector<T>* vector) {
    return vector != nullptr ? std::span(vector->data(), vector->size()) : std::span<const T>();
}

bool is_aligned(const void* address, std::size_t alignment) {
    return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

Result<RawColumn> decode_column(const wire::Column& from, std::size_t rows) {
    if (from.component() == nullptr) {
        return malformed("a column with no component");
    }
    // The frame is this client's own memory, so the values may be changed in place.
    const auto data = view(from.data());
    const auto offsets = span_of(from.offsets());
    const RawColumn column{ComponentId{from.component()->id()},
                           from.component()->revision(),
                           offsets.empty() ? data.size() / rows : 0,
                           {const_cast<std::byte*>(data.data()), data.size()},
                           span_of(from.present()),
                           offsets,
                           span_of(from.capacities()),
                           span_of(from.sizes())};
    const auto fits = [rows](const auto& list) { return list.empty() || list.size() == rows; };
    const bool data_fits = offsets.empty() ? data.size() % rows == 0
                                           : offsets.size() == rows + 1 && offsets.front() == 0 &&
                                                 offsets.back() == data.size() &&
                                                 std::ranges::is_sorted(offsets);
    if (!data_fits || !fits(column.present) || !fits(column.capacities) || !fits(column.sizes)) {
        return malformed("a column that does not fit its rows");
    }
    return column;
}

/// Whether each of the column's values can be read in place.
bool holds(const RawColumn& column, const Component& component) {
    const std::size_t alignment = alignment_of(component);
    // FlatBuffers does not align an empty vector.
    const bool in_place = column.data.empty() || is_aligned(column.data.data(), alignment);
    if (column.id != component.id || column.revision != component.revision ||
        column.value_bytes != component.size() || !in_place) {
        return false;
    }
    if (!component.is_variable()) {
        return column.offsets.empty();
    }
    const auto unit = static_cast<std::uint32_t>(
        component.kind == ComponentKind::collection ? component.element.size() : alignment);
    return std::ranges::all_of(column.offsets,
                               [unit](std::uint32_t offset) { return offset % unit == 0; });
}

Result<void> verify_documents(const RawColumn& column, const PlannedColumn& planned) {
    for (std::size_t row = 0; row + 1 < column.offsets.size(); ++row) {
        const auto bytes = column[row];
        const bool sound =
            bytes.empty() ||
            (planned.verify != nullptr
                 ? planned.verify(bytes)
                 : check_stored_document(*planned.component->document, bytes).has_value());
        if (!sound) {
            return malformed("a document that this program cannot read as a " +
                             planned.component->name);
        }
    }
    return {};
}

}  // namespace

Result<RawColumn> OutputDecoder::decode(const wire::Column& from, std::size_t rows,
                                        const PlannedColumn* planned) {
    auto column = decode_column(from, rows);
    ECSD_TRY(column);
    spend(column->present.size() + column->offsets.size_bytes());
    if (planned != nullptr && planned->verifies) {
        spend(column->data.size());
    }
    ECSD_TRY(within_budget());
    if (planned != nullptr && !holds(*column, *planned->component)) {
        return malformed("a column of the wrong component, size or alignment");
    }
    if (planned != nullptr && planned->verifies) {
        ECSD_TRY(verify_documents(*column, *planned));
    }
    return column;
}

Result<Chunk> OutputDecoder::decode_handles(const wire::Rows& rows,
                                            const std::shared_ptr<const SharedFrame>& frame) {
    if (rows.handle_runs() == nullptr) {
        const auto entities = view(rows.handles());
        spend(entities.size_bytes());
        ECSD_TRY(within_budget());
        return Chunk{.entities = entities, .memory = frame};
    }
    if (rows.handles() != nullptr) {
        return malformed("handles beside runs of handles");
    }
    std::size_t count = 0;
    for (const auto* run : *rows.handle_runs()) {
        if (run->count() == 0 || run->count() - 1 > UINT32_MAX - run->first().slot()) {
            return malformed("a run of handles that is empty, or passes the last slot");
        }
        spend(std::size_t{run->count()} * sizeof(Entity));
        ECSD_TRY(within_budget());
        count += run->count();
    }
    const auto memory = std::make_shared<ExpandedFrame>(
        ExpandedFrame{frame, Frame(count * sizeof(Entity), frame->memory.get())});
    const std::span entities{reinterpret_cast<Entity*>(memory->handles.bytes().data()), count};
    Entity* out = entities.data();
    for (const auto* run : *rows.handle_runs()) {
        out = expand(*run, out);
    }
    return Chunk{.entities = entities, .memory = memory};
}

Result<Chunk> OutputDecoder::decode(const wire::Rows& rows, const PlannedCommand& command,
                                    const std::shared_ptr<const SharedFrame>& frame) {
    auto handles = decode_handles(rows, frame);
    ECSD_TRY(handles);
    Chunk chunk = std::move(*handles);
    const auto count = chunk.entities.size();
    if (count == 0) {
        return chunk;
    }
    const auto& columns = elements(rows.columns());
    const auto asked = command.columns.size();
    if (command.others ? columns.size() < asked : columns.size() != asked) {
        return malformed("the wrong number of columns");
    }
    chunk.columns.reserve(columns.size());
    for (const auto* from : columns) {
        const auto index = chunk.columns.size();
        const auto column = decode(*from, count, index < asked ? &command.columns[index] : nullptr);
        ECSD_TRY(column);
        if (index < command.required && std::ranges::count(column->present, 0) != 0) {
            return malformed("a row that lacks a required component");
        }
        chunk.columns.push_back(*column);
    }
    const auto names = decode(rows.names(), count);
    ECSD_TRY(names);
    chunk.names = *names;
    // The verifier aligns a vector's length, and not its elements.
    if (const auto* ttls = rows.ttls_us(); ttls != nullptr && ttls->size() != 0) {
        if (ttls->size() != count || !is_aligned(ttls->Data(), alignof(std::int64_t))) {
            return malformed("times to live that do not fit their rows");
        }
        chunk.ttls = TtlSpan(span_of(ttls));
    }
    return chunk;
}

Result<NameSpan> OutputDecoder::decode(const wire::Strings* names, std::size_t rows) {
    if (names == nullptr) {
        return NameSpan{};
    }
    const auto checked = StringsView::of(names);
    if (!checked || checked->size() != rows) {
        return malformed("names that do not fit their rows");
    }
    const auto text = view(names->data());
    return NameSpan({reinterpret_cast<const char*>(text.data()), text.size()},
                    {names->offsets()->data(), rows + 1});
}

}  // namespace ecsd::detail
