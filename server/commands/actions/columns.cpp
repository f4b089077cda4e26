#include "commands/actions/columns.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "canonical/value_rules.hpp"
#include "commands/actions/variable_values.hpp"
#include "commands/rights/permission.hpp"
#include "records/extents.hpp"
#include "types/field.hpp"

namespace ecsd::commands {
namespace {

std::string column_label(const Component& component, const Field& field) {
    return field.name.empty() ? component.name : fmt::format("{}.{}", component.name, field.name);
}

}  // namespace

Result<void> Columns::add(const WireColumns* columns) {
    for (const auto* column : elements(columns)) {
        ECSD_TRY(add(column));
    }
    return {};
}

Result<void> Columns::add(const wire::Column* column) {
    const auto found =
        find_component(context_, column != nullptr ? column->component() : nullptr, use_);
    ECSD_TRY(found);
    const Component& component = **found;
    const auto path = view(column->field());
    const auto data = view(column->data());
    const auto offsets = read_numbers(context_, column->offsets());
    const auto capacities = read_numbers(context_, column->capacities());
    context_.decoded_bytes.spend(sizeof(Field) + path.size() + data.size() + component.size() +
                                 component.element.size());
    if (!view(column->present()).empty() || elements(column->sizes()).size() > 0) {
        return failure(ErrorCode::invalid_argument,
                       "the column of {} has `present` or `sizes`, which only replies use",
                       component.name);
    }
    if (!component.is_variable() && !(offsets.empty() && capacities.empty())) {
        return failure(ErrorCode::invalid_argument,
                       "the values of {} are all of one size, so its column takes no offsets or "
                       "capacities",
                       component.name);
    }
    auto field = follow_path(component, path);
    ECSD_TRY(field);
    if (!path.empty() && !seen_.test(index_of(component.id))) {
        prerequisites_.push_back(component.id);
    }
    seen_.set(index_of(component.id));
    const auto size = component.layout ? field->size() : 0;
    values_.push_back({component.id, field->offset, size,
                       column->uniform() || component.kind == ComponentKind::tag, data, offsets,
                       capacities});
    fields_.push_back(std::move(*field));
    return {};
}

Result<void> Columns::add_elements(const wire::Column* column) {
    const auto found =
        find_collection(context_, column != nullptr ? column->component() : nullptr, use_);
    ECSD_TRY(found);
    ECSD_TRY(add(column));
    auto& values = values_.back();
    if (!values.capacities.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "an edit cannot change the length of {}; set it whole", (*found)->name);
    }
    if (!values.uniform && values.offsets.empty()) {
        values.size = (*found)->element.size();
    }
    return {};
}

Result<void> Columns::add_over(std::span<const OwnedValue> initial, const WireColumns* columns) {
    BitSet given;
    for (const auto* column : elements(columns)) {
        if (const auto found = find_component(context_, column->component(), use_)) {
            given.set(index_of((*found)->id));
        }
    }
    for (const OwnedValue& value : initial) {
        const Component& component = *value.component;
        ECSD_TRY(check_writable(context_, component));
        // An empty one would be refused for its required fields.
        if (component.kind == ComponentKind::document && given.test(index_of(component.id))) {
            continue;
        }
        context_.decoded_bytes.spend(sizeof(Field) + value.bytes.size());
        values_.push_back({component.id,
                           0,
                           component.size(),
                           true,
                           value.bytes,
                           {},
                           world::Numbers<std::uint32_t>::unless_zero(value.capacity)});
        fields_.push_back(whole_value(component));
    }
    return add(columns);
}

std::string Columns::label(std::size_t index) const {
    const Component& component = context_.world.catalog()[values_[index].component];
    return component.layout ? column_label(component, fields_[index]) : component.name;
}

bool Columns::all_uniform() const noexcept {
    return std::ranges::all_of(values_, [](const world::Values& values) {
        return values.uniform && values.capacities.size() <= 1;
    });
}

Result<void> Columns::fit(std::size_t count) {
    context_.work.spend(count * values_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) {
        const Component& component = context_.world.catalog()[values_[i].component];
        ECSD_TRY(component.is_variable() ? fit_variable(values_[i], count)
                                         : fit_structs(values_[i], fields_[i], count));
    }
    return {};
}

Result<void> Columns::fit_structs(world::Values& values, const Field& field, std::size_t count) {
    const Component& component = context_.world.catalog()[values.component];
    const auto wanted = values.uniform ? 1 : count;
    if (values.data.size() != wanted * values.size) {
        return failure(ErrorCode::invalid_argument,
                       "the column of {} has {} bytes, but should have {}: {} for each of {}",
                       column_label(component, field), values.data.size(), wanted * values.size,
                       values.size, wanted);
    }
    if (values.data.empty()) {
        return {};
    }
    if (const ValueRules rules(field); !rules.empty()) {
        // Never in place: through a shared offset, the frame's tables may lie in these bytes.
        const auto copy = scratch_.copy(values.data);
        if (const auto applied = rules.apply(copy, context_.planned); !applied) {
            return failure(applied.error().code, "{}, {}", column_label(component, field),
                           applied.error().message);
        }
        values.data = copy;
    }
    return {};
}

Result<void> Columns::fit_variable(world::Values& values, std::size_t count) {
    const Component& component = context_.world.catalog()[values.component];
    const auto checked = records::check_extents(component, values, count);
    const auto stored = checked ? normalise_variable(component, values, context_.planned, scratch_,
                                                     context_.limits, context_.decoded_bytes)
                                : checked.error();
    if (!stored) {
        return failure(stored.error().code, "the column of {}: {}", component.name,
                       stored.error().message);
    }
    values = *stored;
    return {};
}

std::vector<std::uint32_t> Columns::overflowing(std::size_t count, Error& why) const {
    std::vector<std::uint32_t> places;
    for (const auto& values : values_) {
        const Component& component = context_.world.catalog()[values.component];
        for (std::uint32_t i = 0; component.is(CollectionKind::fixed_list) && i < count; ++i) {
            const auto given = values[i].size() / component.element.size();
            if (given <= component.capacity) {
                continue;
            }
            if (places.empty()) {
                why = failure(ErrorCode::collection_full,
                              "{} holds at most {} elements, and value {} has {}", component.name,
                              component.capacity, i, given);
            }
            places.push_back(i);
        }
    }
    std::ranges::sort(places);
    places.erase(std::ranges::unique(places).begin(), places.end());
    return places;
}

void Columns::drop(records::Places places) {
    for (auto& values : values_) {
        values = scratch_.without(values, places);
    }
}

}  // namespace ecsd::commands
