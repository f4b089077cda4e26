#include "command_parts.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "access.hpp"
#include "failure.hpp"
#include "field.hpp"
#include "layout_check.hpp"

namespace ecsd::detail {
namespace {

wire::ComponentRef reference_to(const Component& component) {
    return {static_cast<std::uint32_t>(component.id), component.revision};
}

/// The bytes of one of the column's values.
Result<std::size_t> value_bytes_of(const ColumnData& column, const Component& component) {
    if (column.field.empty() && column.field_type == nullptr) {
        return std::size_t{component.size()};
    }
    const auto field = follow_path(component, column.field);
    ECSD_TRY(field);
    if (column.field_type != nullptr) {
        ECSD_TRY(check_layout(*column.field_type, component, *field));
    }
    return std::size_t{field->size()};
}

Result<void> check_length(const ColumnData& column, const Component& component,
                          std::size_t value_bytes, const Cost& cost) {
    const auto name = [&] {
        return column.field.empty() ? component.name : component.name + "." + column.field;
    };
    if (column.uniform) {
        if (column.value.size() != value_bytes) {
            return failure(ErrorCode::invalid_argument, "{} takes a value of {} bytes, not {}",
                           name(), value_bytes, column.value.size());
        }
    } else if (!cost.counts_entities) {
        return failure(ErrorCode::invalid_argument,
                       "a filter's matches come in no order, so {} takes one value for all of them",
                       name());
    } else if (value_bytes == 0 ? !column.each.empty() : column.each.size() % value_bytes != 0) {
        return failure(ErrorCode::invalid_argument, "{} takes values of {} bytes, but has {} bytes",
                       name(), value_bytes, column.each.size());
    } else if (column.each.size() != cost.rows * value_bytes) {
        return failure(ErrorCode::invalid_argument, "{} has {} values for {} entities", name(),
                       column.each.size() / value_bytes, cost.rows);
    }
    return {};
}

}  // namespace

Run Cost::run_within(std::size_t first, std::size_t bytes) const {
    if (extra_bytes.empty()) {
        return {first, row_bytes == 0 ? rows - first : std::min(rows - first, bytes / row_bytes)};
    }
    auto end = first;
    for (; end < rows && row_bytes + extra_bytes[end] <= bytes; ++end) {
        bytes -= row_bytes + extra_bytes[end];
    }
    return {first, end - first};
}

std::size_t Cost::bytes_of(Run run) const {
    const auto bytes = fixed_bytes + run.count * row_bytes;
    if (extra_bytes.empty()) {
        return bytes;
    }
    const auto extra = std::span(extra_bytes).subspan(run.first, run.count);
    return std::accumulate(extra.begin(), extra.end(), bytes);
}

std::size_t Cost::widest_row_bytes() const {
    return row_bytes + (extra_bytes.empty() ? 0 : std::ranges::max(extra_bytes));
}

Offset<flatbuffers::String> write_text(std::string_view text, RequestFrameBuilder& frame) {
    return text.empty() ? 0 : frame.builder().CreateString(text.data(), text.size());
}

void add_cost(const Names& names, Cost& cost) {
    cost.fixed_bytes += Cost::table_bytes;
    cost.extra_bytes.resize(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        cost.extra_bytes[i] += sizeof(std::uint32_t) + names[i].size();
    }
}

Offset<wire::Strings> write(const Names& names, Run run, RequestFrameBuilder& frame) {
    std::byte* data = nullptr;
    constexpr auto offset_bytes = sizeof(std::uint32_t);
    const auto offsets = frame.frame().add_vector(run.count + 1, offset_bytes, offset_bytes, data);
    std::uint32_t end = 0;
    store(data, end);
    for (std::size_t i = 0; i < run.count; ++i) {
        end += static_cast<std::uint32_t>(names[run.first + i].size());
        store(data + (i + 1) * offset_bytes, end);
    }
    const auto text = frame.frame().add_vector(end, 1, 1, data);
    for (std::size_t i = 0; i < run.count; ++i) {
        data =
            std::ranges::copy(std::as_bytes(std::span<const char>(names[run.first + i])), data).out;
    }
    return wire::CreateStrings(frame.builder(), text, offsets);
}

Result<ComponentList> ComponentList::of(std::span<const ComponentKey> keys, const Resolver& resolve,
                                        Cost& cost) {
    ComponentList list;
    for (const auto& key : keys) {
        auto component = resolve(key);
        ECSD_TRY(component);
        list.components_.push_back(std::move(*component));
    }
    cost.fixed_bytes += keys.size() * sizeof(wire::ComponentRef);
    return list;
}

Offset<flatbuffers::Vector<const wire::ComponentRef*>> ComponentList::write(
    RequestFrameBuilder& frame) const {
    if (components_.empty()) {
        return 0;
    }
    std::byte* data = nullptr;
    const auto vector = frame.frame().add_vector(components_.size(), sizeof(wire::ComponentRef),
                                                 alignof(wire::ComponentRef), data);
    for (const auto& component : components_) {
        store(data, reference_to(*component));
        data += sizeof(wire::ComponentRef);
    }
    return vector;
}

Result<FilterPart> FilterPart::of(const Filter& filter, const Resolver& resolve, Cost& cost) {
    auto with = ComponentList::of(filter.with, resolve, cost);
    ECSD_TRY(with);
    auto without = ComponentList::of(filter.without, resolve, cost);
    ECSD_TRY(without);
    cost.fixed_bytes += Cost::table_bytes + filter.where.size();
    FilterPart part;
    part.with_ = std::move(*with);
    part.without_ = std::move(*without);
    part.where_ = filter.where;
    return part;
}

Offset<wire::Filter> FilterPart::write(RequestFrameBuilder& frame) const {
    const auto with = with_.write(frame);
    const auto without = without_.write(frame);
    return wire::CreateFilter(frame.builder(), with, without, write_text(where_, frame));
}

Result<SelectionPart> SelectionPart::of(const Selection& selection, const Resolver& resolve,
                                        Cost& cost) {
    auto required = ComponentList::of(selection.components, resolve, cost);
    ECSD_TRY(required);
    auto optional = ComponentList::of(selection.optional, resolve, cost);
    ECSD_TRY(optional);
    cost.fixed_bytes += Cost::table_bytes;
    return SelectionPart{std::move(*required), std::move(*optional), selection.others,
                         selection.names};
}

Offset<wire::Selection> SelectionPart::write(RequestFrameBuilder& frame) const {
    const auto components = required.write(frame);
    return wire::CreateSelection(frame.builder(), components, optional.write(frame), others, names);
}

Result<TargetPart> TargetPart::of(const Target& target, const Resolver& resolve, Cost& cost) {
    TargetPart part;
    const auto& entities = Access::entities(target);
    cost.counts_entities = !std::holds_alternative<Filter>(entities);
    if (const auto* filter = std::get_if<Filter>(&entities)) {
        auto resolved = FilterPart::of(*filter, resolve, cost);
        ECSD_TRY(resolved);
        part.entities_ = std::move(*resolved);
    } else if (const auto* names = std::get_if<Names>(&entities)) {
        part.entities_ = names;
        cost.rows = names->size();
        add_cost(*names, cost);
    } else if (const auto* spawned = std::get_if<SpawnRange>(&entities)) {
        if (spawned->count > std::numeric_limits<std::uint32_t>::max() - spawned->first) {
            return failure(ErrorCode::invalid_argument, "no request spawns {} entities after {}",
                           spawned->count, spawned->first);
        }
        part.entities_ = *spawned;
        cost.rows = spawned->count;
        cost.fixed_bytes += Cost::table_bytes;
    } else {
        const auto handles = Access::handles(target);
        part.entities_ = handles;
        cost.rows = handles.size();
        cost.fixed_bytes += Cost::table_bytes;
        cost.row_bytes += sizeof(Entity);
    }
    return part;
}

wire::Target TargetPart::type() const {
    return static_cast<wire::Target>(entities_.index() + 1);
}

Offset<void> TargetPart::write(Run run, RequestFrameBuilder& frame) const {
    if (const auto* handles = std::get_if<std::span<const Entity>>(&entities_)) {
        const auto bytes = std::as_bytes(handles->subspan(run.first, run.count));
        return wire::CreateHandleList(frame.builder(), frame.add_vector(bytes, sizeof(Entity)))
            .Union();
    }
    if (const auto* names = std::get_if<const Names*>(&entities_)) {
        return detail::write(**names, run, frame).Union();
    }
    if (const auto* spawned = std::get_if<SpawnRange>(&entities_)) {
        return wire::CreateSpawnRange(frame.builder(),
                                      static_cast<std::uint32_t>(spawned->first + run.first),
                                      static_cast<std::uint32_t>(run.count))
            .Union();
    }
    return std::get<FilterPart>(entities_).write(frame).Union();
}

Result<ColumnsPart> ColumnsPart::of(const Columns& columns, const Resolver& resolve, Cost& cost) {
    ColumnsPart part;
    for (const Column& column : Access::list(columns)) {
        const ColumnData& data = Access::data(column);
        const auto component = resolve(data.component);
        ECSD_TRY(component);
        const auto value_bytes = value_bytes_of(data, **component);
        ECSD_TRY(value_bytes);
        ECSD_TRY(check_length(data, **component, *value_bytes, cost));
        cost.fixed_bytes += Cost::table_bytes + data.field.size();
        (data.uniform ? cost.fixed_bytes : cost.row_bytes) += *value_bytes;
        part.columns_.push_back({&data, reference_to(**component), *value_bytes});
    }
    return part;
}

Offset<flatbuffers::Vector<Offset<wire::Column>>> ColumnsPart::write(
    Run run, RequestFrameBuilder& frame) const {
    SmallList<Offset<wire::Column>, 4> tables;
    for (const auto& [data, component, value_bytes] : columns_) {
        const auto bytes =
            data->uniform ? Bytes(data->value)
                          : data->each.subspan(run.first * value_bytes, run.count * value_bytes);
        const auto values = bytes.empty() ? 0 : frame.add_vector(bytes, 1);
        tables.push_back(wire::CreateColumn(frame.builder(), &component, values,
                                            write_text(data->field, frame), data->uniform));
    }
    return frame.builder().CreateVector(tables.data(), tables.size());
}

}  // namespace ecsd::detail
