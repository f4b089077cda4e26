#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <ecsd/chunk.hpp>
#include <ecsd/filter.hpp>
#include <ecsd/selectors.hpp>

namespace ecsd::detail {

/// Hands out a chunk's columns in the order of a `Selection`.
struct ColumnCursor {
    const Chunk& chunk;
    std::size_t required;
    std::size_t optional;
};

template <class T>
ComponentKey key_of(Type<T> key) {
    return Marker<T> ? used_as(key, {ComponentKind::tag}) : key;
}

template <template <class> class Kind, class T>
    requires Selector<Kind<T>>
ComponentKey key_of(Type<Kind<T>> /*key*/) {
    return used_as(type<T>, {Reading<Kind<T>>::kind});
}

template <class T, class Element>
ComponentKey key_of(Type<Elements<T, Element>> /*key*/) {
    return used_as(type<T>, {ComponentKind::collection, &type_info<Element>});
}

/// What one of a read's types asks for, and how it appears in a chunk and as a single value. Both
/// are tuples, so that a required tag can appear as nothing.
template <class T>
struct Selected {
    static constexpr std::size_t required = 1;

    static void select(Selection& selection) { selection.components.push_back(key_of(type<T>)); }

    static auto span(ColumnCursor& cursor) {
        [[maybe_unused]] const RawColumn& column = cursor.chunk.columns[cursor.required++];
        if constexpr (Selector<T>) {
            return std::tuple{VariableSpan<T>(column)};
        } else if constexpr (Marker<T>) {
            return std::tuple<>{};
        } else {
            return std::tuple<std::span<T>>{
                {reinterpret_cast<T*>(column.data.data()), cursor.chunk.entities.size()}};
        }
    }
};

template <class T>
struct Selected<std::optional<T>> {
    static constexpr std::size_t required = 0;

    static void select(Selection& selection) { selection.optional.push_back(key_of(type<T>)); }

    static auto span(ColumnCursor& cursor) {
        return std::tuple{OptionalSpan<T>(cursor.chunk.columns[cursor.optional++])};
    }
};

template <>
struct Selected<Name> {
    static constexpr std::size_t required = 0;

    static void select(Selection& selection) { selection.names = true; }
    static auto span(ColumnCursor& cursor) { return std::tuple{cursor.chunk.names}; }
};

template <>
struct Selected<Ttl> {
    static constexpr std::size_t required = 0;

    static void select(Selection& selection) { selection.ttls = true; }
    static auto span(ColumnCursor& cursor) { return std::tuple{cursor.chunk.ttls}; }
};

template <class... Ts>
Selection selection_of(const std::vector<ElementRange>& ranges) {
    Selection selection{.ranges = ranges};
    (Selected<Ts>::select(selection), ...);
    return selection;
}

/// The chunk's entities, then a span for each type.
template <class... Ts>
auto spans_of(const Chunk& chunk) {
    [[maybe_unused]] ColumnCursor cursor{chunk, 0, (Selected<Ts>::required + ... + 0)};
    // Braces evaluate from left to right, which a call's arguments do not.
    const std::tuple<decltype(Selected<Ts>::span(cursor))...> parts{Selected<Ts>::span(cursor)...};
    return std::apply(
        [&](const auto&... part) { return std::tuple_cat(std::tuple{chunk.entities}, part...); },
        parts);
}

// These copy a value out of its chunk.

template <class T>
T value_at(std::span<T> values, std::size_t row) {
    return values[row];
}

template <class T>
auto value_at(const VariableSpan<T>& values, std::size_t row) {
    return Reading<T>::copy(values.raw()[row]);
}

template <class T>
auto value_at(const OptionalSpan<T>& values, std::size_t row) {
    if constexpr (Selector<T>) {
        return values.raw().has(row) ? std::optional(Reading<T>::copy(values.raw()[row]))
                                     : std::nullopt;
    } else if constexpr (Marker<T>) {
        return values[row];
    } else {
        return values[row] != nullptr ? std::optional<T>(*values[row]) : std::nullopt;
    }
}

inline std::string value_at(const NameSpan& names, std::size_t row) {
    return std::string(names[row]);
}

inline std::optional<std::chrono::microseconds> value_at(const TtlSpan& ttls, std::size_t row) {
    return ttls[row];
}

/// Copies a chunk's first row: one value as it is, and several as a tuple.
template <class... Ts>
auto first_values(const Chunk& chunk) {
    return std::apply(
        [](std::span<const Entity> /*entities*/, const auto&... spans) {
            if constexpr (sizeof...(spans) == 1) {
                return value_at(spans..., 0);
            } else {
                return std::make_tuple(value_at(spans, 0)...);
            }
        },
        spans_of<Ts...>(chunk));
}

}  // namespace ecsd::detail
