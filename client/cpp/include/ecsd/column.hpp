#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/component_key.hpp>
#include <ecsd/numbers.hpp>

namespace ecsd::detail {

template <class Range>
concept Contiguous =
    std::ranges::contiguous_range<const Range> && std::ranges::sized_range<const Range>;

template <class Range>
concept ValueRange = Contiguous<Range> && ValueType<std::ranges::range_value_t<Range>>;

template <class T>
concept SingleValue = (ValueType<T> || std::is_empty_v<T>) && !std::ranges::range<T>;

template <class T>
concept Element =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || (ValueType<T> && !std::ranges::range<T>);

template <class Range>
concept ElementList = Contiguous<Range> && Element<std::ranges::range_value_t<Range>>;

template <class Range>
concept ElementLists = Contiguous<Range> && ElementList<std::ranges::range_value_t<Range>>;

/// A container or span of bytes, or a `flatbuffers::DetachedBuffer`.
template <class T>
concept ByteBuffer = requires(const T& buffer) {
    buffer.size();
    requires sizeof(*buffer.data()) == 1;
};

template <Element T>
ComponentKey collection_of(ComponentKey component) {
    return used_as(std::move(component), {ComponentKind::collection, &type_info<T>});
}

struct ColumnData {
    ComponentKey component;
    std::string field;
    /// The C++ type of a field's values, if it is known.
    const TypeInfo* field_type = nullptr;
    bool uniform = false;
    std::vector<std::byte> value;
    /// Values end to end: all of one size, or between `offsets`.
    std::span<const std::byte> each;
    std::optional<std::span<const std::uint32_t>> offsets;
    /// In place of `each`: values that lie apart.
    std::optional<std::vector<std::span<const std::byte>>> scattered;
    std::optional<Numbers> capacities;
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
    Column(const T& value) : Column(all(key_of<T>(), bytes_of(value))) {}

    /// A value for each entity, in order.
    template <detail::ValueRange Range>
    Column(const Range& values)
        : Column(each(type<std::ranges::range_value_t<Range>>, std::as_bytes(std::span{values}))) {}

    template <class T>
    Column(Type<T> /*key*/) : Column(tag(key_of<T>())) {
        static_assert(detail::Marker<T>, "only a tag can be given without a value");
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

    /// Text: one string for all, or a range with one for each entity.
    template <class Strings>
    static Column text(ComponentKey component, const Strings& strings) {
        auto key = detail::used_as(std::move(component), {ComponentKind::text});
        if constexpr (std::convertible_to<const Strings&, std::string_view>) {
            return all(std::move(key), bytes_in(std::string_view(strings)));
        } else {
            return scattered<std::string_view>(std::move(key), strings);
        }
    }

    /// A whole collection: one element or a range of them for all, or a range with such a range for
    /// each entity. The elements' C++ type must be the collection's.
    template <class Values>
    static Column elements(ComponentKey component, const Values& values) {
        if constexpr (detail::Element<Values>) {
            return all(detail::collection_of<Values>(std::move(component)), bytes_of(values));
        } else if constexpr (detail::ElementList<Values>) {
            using Item = std::ranges::range_value_t<Values>;
            return all(detail::collection_of<Item>(std::move(component)),
                       std::as_bytes(std::span{values}));
        } else {
            static_assert(detail::ElementLists<Values>, "elements are numbers or plain structs");
            using Item = std::ranges::range_value_t<std::ranges::range_value_t<Values>>;
            return scattered<std::span<const Item>>(
                detail::collection_of<Item>(std::move(component)), values);
        }
    }

    /// A FlatBuffer with no size prefix, such as a builder's `GetBufferSpan()` or `Release()`: one
    /// for all, or a range with one for each entity.
    template <class Buffers>
    static Column document(ComponentKey component, const Buffers& buffers) {
        auto key = detail::used_as(std::move(component), {ComponentKind::document});
        if constexpr (detail::ByteBuffer<Buffers>) {
            return all(std::move(key), bytes_in(buffers));
        } else {
            return scattered<std::ranges::range_value_t<Buffers>>(std::move(key), buffers);
        }
    }

    /// The same column, with the lengths of its array rings. 0 keeps the length that an entity has,
    /// or else gives it the schema's.
    Column with_capacities(Numbers capacities) &&;

    // Raw bytes in the component's layout or, with a path, in that field's.

    static Column each(ComponentKey component, std::span<const std::byte> values,
                       std::string path = {});
    /// Text, collections or documents: value `i` lies between offsets `i` and `i + 1`.
    static Column each(ComponentKey component, std::span<const std::byte> values,
                       std::span<const std::uint32_t> offsets);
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

    template <class Buffer>
    static std::span<const std::byte> bytes_in(const Buffer& buffer) {
        return std::as_bytes(std::span{buffer.data(), buffer.size()});
    }

    template <class T>
    static ComponentKey key_of() {
        return detail::Marker<T> ? detail::used_as(type<T>, {ComponentKind::tag}) : type<T>;
    }

    template <class View, detail::Contiguous Range>
    static Column scattered(ComponentKey component, const Range& values) {
        Column column = each(std::move(component), {});
        auto& views = column.data_.scattered.emplace();
        views.reserve(std::ranges::size(values));
        for (const auto& value : values) {
            views.push_back(bytes_in<View>(value));
        }
        return column;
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
