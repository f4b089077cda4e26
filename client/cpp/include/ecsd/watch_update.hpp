#pragma once

#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <ecsd/detail/watched.hpp>

namespace ecsd {

template <class... Ts>
struct WatchCallbacks;

namespace detail {

template <class... Ts>
struct UpdateDelivery;

}  // namespace detail

/// All that takes a watch of `Ts` from its last position to this one, as chunks. An entity is in it
/// at most once. Copies share its values, which stay valid for as long as any copy does.
///
///     for (auto [entities, why, positions] : update.removed)
///     for (auto [entities, cascade_from] : update.cascaded)
///     for (auto [entities, positions] : update.added)
///     for (auto [entities, positions] : update.changed)
///
/// The spans of `added` are those of `Rows::chunks()`. Other values are in optional spans, which
/// are there if that type changed for these entities, or has last values.
template <class... Ts>
class WatchUpdate {
public:
    using Removed = decltype(detail::optional_spans_of<Ts...>({}, std::tuple<WatchEvent>{}));
    using Cascaded = std::tuple<std::span<const Entity>, std::span<const Entity>>;
    using Added = decltype(detail::spans_of<Ts...>({}));
    using Changed = decltype(detail::optional_spans_of<Ts...>({}, std::tuple<>{}));

    WorldPosition position;
    /// Forget every entity of the watch: all that match are added.
    bool reset = false;
    std::vector<Removed> removed;
    /// Those of `removed` that went in a cascade, and the entity that each pointed at.
    std::vector<Cascaded> cascaded;
    std::vector<Added> added;
    std::vector<Changed> changed;
    /// All of the watch's entities, in order. Empty if it has no order.
    std::span<const Entity> ranking;
    /// As in `RawWatchUpdate`.
    bool outdated = false;

private:
    friend detail::UpdateDelivery<Ts...>;

    explicit WatchUpdate(RawWatchUpdate raw)
        : position(raw.position),
          reset(raw.reset),
          outdated(raw.outdated),
          parts_(std::move(raw.parts)),
          ranking_(std::move(raw.ranking)) {
        if (ranking_) {
            ranking = *ranking_;
        }
        for (const RawWatchUpdate::Part& part : parts_) {
            if (part.event == WatchEvent::added) {
                added.push_back(detail::spans_of<Ts...>(part.chunk));
            } else if (part.event == WatchEvent::changed) {
                changed.push_back(detail::optional_spans_of<Ts...>(part, std::tuple<>{}));
            } else {
                removed.push_back(detail::optional_spans_of<Ts...>(part, std::tuple{part.event}));
            }
            if (!part.cascade_from.empty()) {
                cascaded.emplace_back(part.chunk.entities, part.cascade_from);
            }
        }
    }

    std::vector<RawWatchUpdate::Part> parts_;
    std::shared_ptr<const std::vector<Entity>> ranking_;
};

/// For each update they run in this order. Any may be left out.
template <class... Ts>
struct WatchCallbacks {
    /// Forget every entity of the watch. A watch starts with this, unless it resumes.
    std::function<void()> reset{};
    /// Takes the entity, why, and then its last values in the form that `changed` has.
    typename detail::RowCallback<typename WatchUpdate<Ts...>::Removed>::type removed{};
    /// Takes the entity and its values, as in a row of `Rows`.
    typename detail::RowCallback<typename WatchUpdate<Ts...>::Added>::type added{};
    /// Takes the entity and, for each type, a pointer if it is a struct and else a `std::optional`
    /// of what `added` gets. Those that have not changed are empty.
    typename detail::RowCallback<typename WatchUpdate<Ts...>::Changed>::type changed{};
    /// The update is complete. Many entities are quickest read here, as chunks.
    std::function<void(const WatchUpdate<Ts...>&)> updated{};
};

template <class... Ts>
struct detail::UpdateDelivery {
    static WatchUpdate<Ts...> typed(RawWatchUpdate raw) {
        return WatchUpdate<Ts...>(std::move(raw));
    }

    /// As an `UpdateHandler`.
    static bool call(const WatchCallbacks<Ts...>& on, const WatchUpdate<Ts...>& update,
                     const bool& stopped) {
        if (update.reset && on.reset) {
            on.reset();
        }
        if (!call_for_rows(update.removed, on.removed, stopped) ||
            !call_for_rows(update.added, on.added, stopped) ||
            !call_for_rows(update.changed, on.changed, stopped) || (stopped && on.updated)) {
            return false;
        }
        if (on.updated) {
            on.updated(update);
        }
        return true;
    }

    static UpdateHandler handler(WatchCallbacks<Ts...> callbacks) {
        return [on = std::move(callbacks)](RawWatchUpdate&& raw, const bool& stopped) {
            return call(on, typed(std::move(raw)), stopped);
        };
    }
};

}  // namespace ecsd
