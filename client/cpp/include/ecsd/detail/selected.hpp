#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <ecsd/chunk.hpp>
#include <ecsd/filter.hpp>

namespace ecsd {

/// Among the types of a `query` or `get`, asks for entity names.
struct Name;

/// A chunk's values of a component that some entities may lack.
template <class T>
class OptionalSpan {
public:
    explicit OptionalSpan(const RawColumn& column) : column_(column) {}

    /// A pointer to the value, or null. For a tag, whether the entity has it.
    auto operator[](std::size_t row) const {
        if constexpr (detail::TagType<T>) {
            return column_.has(row);
        } else {
            return column_.has(row) ? reinterpret_cast<T*>(column_.data.data()) + row : nullptr;
        }
    }

private:
    RawColumn column_;
};

}  // namespace ecsd

namespace ecsd::detail {

/// Hands out a chunk's columns in the order of a `Selection`.
struct ColumnCursor {
    const Chunk& chunk;
    std::size_t required;
    std::size_t optional;
};

/// What one of a read's types asks for, and how it appears in a chunk and as a single value. Both
/// are tuples, so that a required tag can appear as nothing.
template <class T>
struct Selected {
    static constexpr std::size_t required = 1;

    static void select(Selection& selection) { selection.components.emplace_back(type<T>); }

    static auto span(ColumnCursor& cursor) {
        [[maybe_unused]] const RawColumn& column = cursor.chunk.columns[cursor.required++];
        if constexpr (TagType<T>) {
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

    static void select(Selection& selection) { selection.optional.emplace_back(type<T>); }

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

template <class... Ts>
Selection selection_of() {
    Selection selection;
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

template <class T>
T first_value(std::span<T> values) {
    return values[0];
}

template <class T>
auto first_value(const OptionalSpan<T>& values) {
    if constexpr (TagType<T>) {
        return values[0];
    } else {
        return values[0] != nullptr ? std::optional<T>(*values[0]) : std::nullopt;
    }
}

inline std::string first_value(const NameSpan& names) {
    return std::string(names[0]);
}

/// Copies a chunk's first row: one value as it is, and several as a tuple.
template <class... Ts>
auto first_values(const Chunk& chunk) {
    return std::apply(
        [](std::span<const Entity> /*entities*/, const auto&... spans) {
            if constexpr (sizeof...(spans) == 1) {
                return first_value(spans...);
            } else {
                return std::make_tuple(first_value(spans)...);
            }
        },
        spans_of<Ts...>(chunk));
}

}  // namespace ecsd::detail
