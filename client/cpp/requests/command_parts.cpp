#include "cpp/requests/command_parts.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "base/failure.hpp"
#include "cpp/access.hpp"
#include "cpp/requests/parameters_part.hpp"
#include "types/component_index.hpp"
#include "types/named_type.hpp"
#include "wire/write_table.hpp"

namespace ecsd::detail {

Result<SharedComponent> Resolver::operator()(const ComponentKey& key, ComponentKind kind) const {
    auto found = (*this)(key);
    if (!found || (*found)->kind == kind) {
        return found;
    }
    // Advice on C++ is of no use to those who give no C++ type.
    if (std::holds_alternative<const TypeInfo*>(Access::source(key))) {
        return (*this)(used_as(key, {kind}));
    }
    return failure(ErrorCode::invalid_argument, "{} is {}, not {}", (*found)->name,
                   kind_phrase((*found)->kind), kind_phrase(kind));
}

wire::ComponentRef reference_to(const Component& component) {
    return {index_of(component.id), component.revision};
}

std::int64_t limit_of(std::optional<std::uint64_t> limit) {
    return limit && std::in_range<std::int64_t>(*limit) ? static_cast<std::int64_t>(*limit) : -1;
}

Run Cost::run_within(std::size_t first, std::size_t bytes) const {
    const auto last = std::ranges::lower_bound(last_rows, first);
    const auto bound = last == last_rows.end() ? rows : *last + 1;
    if (extra_bytes.empty()) {
        return {first, row_bytes == 0 ? bound - first : std::min(bound - first, bytes / row_bytes)};
    }
    auto end = first;
    for (; end < bound && row_bytes + extra_bytes[end] <= bytes; ++end) {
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

Result<void> add_cost_of_names(const Names& names, Cost& cost) {
    if (names.size() != cost.rows) {
        return failure(ErrorCode::invalid_argument, "there are {} names for {} entities",
                       names.size(), cost.rows);
    }
    add_cost(names, cost);
    return {};
}

Offset<wire::Strings> write(const Names& names, Run run, RequestFrameBuilder& frame) {
    std::size_t bytes = 0;
    const auto offsets = write_offsets(run, frame, [&](std::size_t row) {
        bytes += names[row].size();
        return names[row].size();
    });
    std::byte* data = nullptr;
    const auto text = frame.frame().add_vector(bytes, 1, 1, data);
    for (std::size_t i = 0; i < run.count; ++i) {
        data =
            std::ranges::copy(std::as_bytes(std::span<const char>(names[run.first + i])), data).out;
    }
    return wire::CreateStrings(frame.builder(), text, offsets);
}

Result<void> ComponentList::add(std::span<const ComponentKey> keys, const Resolver& resolve,
                                Cost& cost) {
    for (const auto& key : keys) {
        auto component = resolve(key);
        ECSD_TRY(component);
        components_.push_back(std::move(*component));
    }
    cost.fixed_bytes += keys.size() * sizeof(wire::ComponentRef);
    return {};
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
    FilterPart part;
    ECSD_TRY(part.with_.add(filter.with, resolve, cost));
    ECSD_TRY(part.without_.add(filter.without, resolve, cost));
    ECSD_TRY(add_parameters(filter.params, cost));
    cost.fixed_bytes += Cost::table_bytes + filter.where.size();
    part.where_ = filter.where;
    return part;
}

Offset<wire::Filter> FilterPart::write(RequestFrameBuilder& frame) const {
    const auto with = with_.write(frame);
    const auto without = without_.write(frame);
    return write_table<wire::CreateFilter>(frame.builder(), with, without,
                                           write_text(where_, frame));
}

Result<RangesPart> RangesPart::of(std::span<const ElementRange> ranges, const Resolver& resolve,
                                  Cost& cost) {
    std::vector<ComponentKey> keys;
    for (const ElementRange& range : ranges) {
        ECSD_TRY(resolve(range.component, ComponentKind::collection));
        keys.push_back(range.component);
    }
    RangesPart part{ranges};
    ECSD_TRY(part.collections.add(keys, resolve, cost));
    cost.fixed_bytes += keys.size() * Cost::table_bytes;
    return part;
}

Offset<flatbuffers::Vector<Offset<wire::ElementRange>>> RangesPart::write(
    RequestFrameBuilder& frame) const {
    std::vector<Offset<wire::ElementRange>> tables;
    for (const ElementRange& range : ranges) {
        const auto reference = reference_to(*collections.components()[tables.size()]);
        tables.push_back(wire::CreateElementRange(frame.builder(), &reference, range.first,
                                                  limit_of(range.count)));
    }
    return tables.empty() ? 0 : frame.builder().CreateVector(tables);
}

Result<SelectionPart> SelectionPart::of(const Selection& selection, const Resolver& resolve,
                                        Cost& cost) {
    SelectionPart part{.selection = &selection};
    ECSD_TRY(part.required.add(selection.components, resolve, cost));
    ECSD_TRY(part.optional.add(selection.optional, resolve, cost));
    if (!selection.ranges.empty()) {
        auto ranges = RangesPart::of(selection.ranges, resolve, cost);
        ECSD_TRY(ranges);
        part.ranges = std::move(*ranges);
    }
    cost.fixed_bytes += Cost::table_bytes;
    return part;
}

Offset<wire::Selection> SelectionPart::write(RequestFrameBuilder& frame) const {
    const auto parts = ranges.write(frame);
    const auto components = required.write(frame);
    return write_table<wire::CreateSelection>(frame.builder(), components, optional.write(frame),
                                              selection->others, selection->names, selection->ttls,
                                              parts);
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
    part.fixed_bytes_ = cost.fixed_bytes;
    return part;
}

wire::Target TargetPart::type() const {
    return static_cast<wire::Target>(entities_.index() + 1);
}

Offset<void> TargetPart::write(Run run, RequestFrameBuilder& frame) const {
    if (const auto* handles = std::get_if<std::span<const Entity>>(&entities_)) {
        const auto bytes = std::as_bytes(handles->subspan(run.first, run.count));
        return write_table<wire::CreateHandleList>(frame.builder(),
                                                   frame.add_vector(bytes, sizeof(Entity)))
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

std::size_t TargetPart::bytes_of_one(std::size_t row) const {
    const auto* names = std::get_if<const Names*>(&entities_);
    return fixed_bytes_ + sizeof(Entity) + (names != nullptr ? (**names)[row].size() : 0);
}

bool TargetPart::depends_on_content() const {
    const auto* filter = std::get_if<FilterPart>(&entities_);
    return filter != nullptr && !filter->only_requires();
}

Result<NumbersPart> NumbersPart::of(const NumberList& list, std::string_view what, Cost& cost) {
    if (!list.uniform && !cost.counts_entities) {
        return failure(ErrorCode::invalid_argument,
                       "a filter's matches come in no order, so they take no list of {}", what);
    }
    if (!list.uniform && list.values.size() != cost.rows) {
        return failure(ErrorCode::invalid_argument, "there are {} {} for {} entities",
                       list.values.size(), what, cost.rows);
    }
    cost.fixed_bytes += Cost::table_bytes;
    cost.row_bytes += list.uniform ? 0 : sizeof(std::int64_t);
    NumbersPart part;
    part.list_ = &list;
    return part;
}

}  // namespace ecsd::detail
