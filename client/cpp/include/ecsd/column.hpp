#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/component_key.hpp>

namespace ecsd::detail {

template <class Range>
concept Contiguous =
    std::ranges::contiguous_range<const Range> && std::ranges::sized_range<const Range>;

template <class Range>
concept ValueRange = Contiguous<Range> && ValueType<std::ranges::range_value_t<Range>>;

template <class T>
concept SingleValue = (ValueType<T> || std::is_empty_v<T>) && !std::ranges::range<T>;

struct ColumnData {
    ComponentKey component;
    std::string field;
    /// The C++ type of a field's values, if it is known.
    const TypeInfo* field_type = nullptr;
    bool uniform = false;
    std::span<const std::byte> each;
    std::vector<std::byte> value;
};

}  // namespace ecsd::detail

namespace ecsd {

/// One component's values for a command's entities.
///
/// A single value is copied. A range is only viewed, as by `std::span`, and is free again when the
/// command that takes the column returns.
class Column {
public:
    /// The same value for every entity.
    template <detail::SingleValue T>
    Column(const T& value) : Column(all(type<T>, bytes_of(value))) {}

    /// A value for each entity, in order.
    template <detail::ValueRange Range>
    Column(const Range& values)
        : Column(each(type<std::ranges::range_value_t<Range>>, std::as_bytes(std::span{values}))) {}

    template <class T>
    Column(Type<T> key) : Column(tag(key)) {
        static_assert(detail::TagType<T>, "only a tag can be given without a value");
    }

    /// One field, such as `hp`, `min.x` or `percent[2]`: a single value, or a range with one for
    /// each entity. Its C++ type must be the field's.
    template <class Values>
    static Column field(ComponentKey component, std::string path, const Values& values) {
        if constexpr (detail::Contiguous<Values>) {
            return each(std::move(component), std::as_bytes(std::span{values}), std::move(path))
                .of(detail::type_info<std::ranges::range_value_t<Values>>);
        } else {
            return all(std::move(component), bytes_of(values), std::move(path))
                .of(detail::type_info<Values>);
        }
    }

    // Raw bytes in the component's layout or, with a path, in that field's.

    static Column each(ComponentKey component, std::span<const std::byte> values,
                       std::string path = {});
    static Column all(ComponentKey component, std::span<const std::byte> value,
                      std::string path = {});
    static Column tag(ComponentKey component);

private:
    friend struct detail::Access;

    explicit Column(detail::ColumnData data) : data_(std::move(data)) {}

    template <class T>
    static std::span<const std::byte> bytes_of(const T& value) {
        return std::as_bytes(std::span{&value, std::is_empty_v<T> ? 0U : 1U});
    }

    Column of(const detail::TypeInfo& field_type) && {
        data_.field_type = &field_type;
        return std::move(*this);
    }

    detail::ColumnData data_;
};

/// One column, several in braces, or a vector of them.
class Columns {
public:
    Columns() = default;
    Columns(std::initializer_list<Column> columns) : columns_(columns) {}
    Columns(std::vector<Column> columns) : columns_(std::move(columns)) {}

    template <std::convertible_to<Column> One>
    Columns(const One& column) {
        columns_.emplace_back(column);
    }

private:
    friend struct detail::Access;

    std::vector<Column> columns_;
};

}  // namespace ecsd
