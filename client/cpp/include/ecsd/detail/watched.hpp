#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ecsd/detail/selected.hpp>
#include <ecsd/watch.hpp>

// A typed watch's parts have a column for each of its types, in the order of their `Selection`.
// One that the server did not send has revision 0.

namespace ecsd::detail {

/// Runs the callbacks for an update, unless one of them sets `stopped`. False if it left some out.
using UpdateHandler = std::function<bool(RawWatchUpdate&& update, const bool& stopped)>;

template <class T>
auto optional_span(const RawWatchUpdate::Part& part, ColumnCursor& cursor) {
    bool sent = false;
    if constexpr (std::same_as<T, Name>) {
        sent = part.names;
    } else if constexpr (std::same_as<T, Ttl>) {
        sent = part.ttls;
    } else {
        const auto place = Selected<T>::required == 1 ? cursor.required : cursor.optional;
        sent = part.chunk.columns[place].revision != 0;
    }
    return std::apply(
        [&](const auto&... span) {
            return std::make_tuple((sent ? std::make_optional(span) : std::nullopt)...);
        },
        Selected<T>::span(cursor));
}

/// The part's entities, then `extra`, then an optional span for each type.
template <class... Ts, class... Extra>
auto optional_spans_of(const RawWatchUpdate::Part& part, std::tuple<Extra...> extra) {
    [[maybe_unused]] ColumnCursor cursor{part.chunk, 0, (Selected<Ts>::required + ... + 0)};
    const std::tuple<decltype(optional_span<Ts>(part, cursor))...> spans{
        optional_span<Ts>(part, cursor)...};
    return std::apply(
        [&](const auto&... span) {
            return std::tuple_cat(std::tuple{part.chunk.entities}, extra, span...);
        },
        spans);
}

template <class Span>
decltype(auto) cell_at(const Span& span, std::size_t row) {
    return span[row];
}

template <class Span>
auto cell_at(const std::optional<Span>& span, std::size_t row) {
    if constexpr (std::is_reference_v<decltype((*span)[row])>) {
        return span ? &(*span)[row] : nullptr;
    } else {
        return span ? std::make_optional((*span)[row]) : std::nullopt;
    }
}

inline WatchEvent cell_at(WatchEvent event, std::size_t /*row*/) {
    return event;
}

template <class Spans>
struct RowCallback;

template <class... Spans>
struct RowCallback<std::tuple<Spans...>> {
    using type = std::function<void(decltype(cell_at(std::declval<const Spans&>(), 0))...)>;
};

/// False if it was stopped before the last row.
template <class Chunks, class Callback>
bool call_for_rows(const Chunks& chunks, const Callback& callback, const bool& stopped) {
    for (const auto& spans : chunks) {
        for (std::size_t row = 0; callback && row < std::get<0>(spans).size(); ++row) {
            if (stopped) {
                return false;
            }
            std::apply([&](const auto&... span) { callback(cell_at(span, row)...); }, spans);
        }
    }
    return true;
}

}  // namespace ecsd::detail
