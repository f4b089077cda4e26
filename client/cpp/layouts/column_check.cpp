#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "base/failure.hpp"
#include "cpp/access.hpp"
#include "cpp/requests/column_part.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"

namespace ecsd::detail {
namespace {

bool has_boundaries(const ColumnData& column) {
    return column.offsets || column.scattered;
}

/// Whether nothing says which layout its bytes were made for.
bool is_untyped(const ColumnData& column) {
    const auto& usage = Access::usage(column.component);
    return std::holds_alternative<std::string>(Access::source(column.component)) &&
           column.field_type == nullptr && (!usage || usage->kind == ComponentKind::document);
}

/// The bytes of each of the column's values, if they must all have the same.
Result<std::optional<std::size_t>> value_bytes_of(const ColumnData& column, Holds holds,
                                                  const Component& component,
                                                  const Resolver& resolve) {
    using Size = std::optional<std::size_t>;
    if (!column.field.empty() || column.field_type != nullptr) {
        if (component.is_variable()) {
            return failure(ErrorCode::invalid_argument, "{} is {}, and has no field to set alone",
                           component.name, kind_phrase(component.kind));
        }
        const auto field = follow_path(component, column.field);
        ECSD_TRY(field);
        if (column.field_type != nullptr) {
            ECSD_TRY(resolve.cache.check_part(*column.field_type, component, *field));
        }
        return Size(field->size());
    }
    if (holds == Holds::whole_value) {
        return component.is_variable() ? Size() : Size(component.size());
    }
    const bool several = holds == Holds::elements && (column.uniform || has_boundaries(column));
    return several ? Size() : Size(component.element.size());
}

Result<void> check_fixed(const ColumnData& column, const std::string& name, std::size_t value_bytes,
                         std::size_t rows) {
    if (has_boundaries(column)) {
        return failure(ErrorCode::invalid_argument,
                       "{} takes values of {} bytes here, and so no offsets", name, value_bytes);
    }
    if (column.uniform) {
        if (column.value.size() != value_bytes) {
            return failure(ErrorCode::invalid_argument, "{} takes a value of {} bytes, not {}",
                           name, value_bytes, column.value.size());
        }
    } else if (value_bytes == 0 ? !column.each.empty() : column.each.size() % value_bytes != 0) {
        return failure(ErrorCode::invalid_argument, "{} takes values of {} bytes, but has {} bytes",
                       name, value_bytes, column.each.size());
    } else if (column.each.size() != rows * value_bytes) {
        return failure(ErrorCode::invalid_argument, "{} has {} values for {} entities", name,
                       column.each.size() / value_bytes, rows);
    }
    return {};
}

Result<void> check_boundaries(const ColumnData& column, const std::string& name, std::size_t rows) {
    if (!has_boundaries(column)) {
        return failure(ErrorCode::invalid_argument,
                       "the values of {} differ in size, so its column needs offsets", name);
    }
    if (const auto offsets = column.offsets;
        offsets && (offsets->empty() ? !column.each.empty()
                                     : offsets->front() != 0 || !std::ranges::is_sorted(*offsets) ||
                                           offsets->back() != column.each.size())) {
        return failure(ErrorCode::invalid_argument,
                       "the offsets of {} must rise from 0 to the {} bytes of its values", name,
                       column.each.size());
    }
    const auto values = column.offsets ? std::max<std::size_t>(column.offsets->size(), 1) - 1
                                       : column.scattered->size();
    if (values != rows) {
        return failure(ErrorCode::invalid_argument, "{} has {} values for {} entities", name,
                       values, rows);
    }
    return {};
}

Result<void> check_variable(const CheckedColumn& column, std::size_t rows) {
    const Component& component = *column.component;
    if (!column.data->uniform) {
        ECSD_TRY(check_boundaries(*column.data, component.name, rows));
    }
    if (component.kind != ComponentKind::collection) {
        return {};
    }
    const std::size_t element_bytes = component.element.size();
    for (std::size_t row = 0; row < (column.data->uniform ? 1 : rows); ++row) {
        if (const auto bytes = column.value(row).size(); bytes % element_bytes != 0) {
            return failure(ErrorCode::invalid_argument,
                           "{} takes elements of {} bytes, but value {} has {} bytes",
                           component.name, element_bytes, row, bytes);
        }
    }
    return {};
}

Result<NumbersPart> check_capacities(const Numbers& capacities, Cost& cost) {
    for (const std::int64_t capacity : Access::list(capacities).values) {
        if (!std::in_range<std::uint32_t>(capacity)) {
            return failure(ErrorCode::invalid_argument, "no array ring has a length of {}",
                           capacity);
        }
    }
    return NumbersPart::of(Access::list(capacities), "capacities", cost);
}

}  // namespace

Result<CheckedColumn> CheckedColumn::of(const Column& column, Holds holds, const Resolver& resolve,
                                        Cost& cost) {
    const ColumnData& data = Access::data(column);
    auto component = holds == Holds::whole_value
                         ? resolve(data.component)
                         : resolve(data.component, ComponentKind::collection);
    ECSD_TRY(component);
    const auto value_bytes = value_bytes_of(data, holds, **component, resolve);
    ECSD_TRY(value_bytes);
    if (is_untyped(data)) {
        ECSD_TRY(resolve.cache.check_bytes(**component));
    }
    CheckedColumn checked{&data, std::move(*component), *value_bytes};

    const std::string& whole = checked.component->name;
    const auto path = data.field.empty() ? std::string() : whole + "." + data.field;
    const std::string& name = path.empty() ? whole : path;
    if (!data.uniform && !cost.counts_entities) {
        return failure(ErrorCode::invalid_argument,
                       "a filter's matches come in no order, so {} takes one value for all of them",
                       name);
    }
    ECSD_TRY(checked.value_bytes ? check_fixed(data, name, *checked.value_bytes, cost.rows)
                                 : check_variable(checked, cost.rows));
    if (data.capacities) {
        const auto capacities = check_capacities(*data.capacities, cost);
        ECSD_TRY(capacities);
        checked.capacities = *capacities;
    }
    return checked;
}

Bytes CheckedColumn::value(std::size_t row) const {
    if (data->uniform) {
        return data->value;
    }
    if (data->scattered) {
        return (*data->scattered)[row];
    }
    if (const auto& offsets = data->offsets) {
        return data->each.subspan((*offsets)[row], (*offsets)[row + 1] - (*offsets)[row]);
    }
    return data->each.subspan(row * value_bytes.value_or(0), value_bytes.value_or(0));
}

}  // namespace ecsd::detail
