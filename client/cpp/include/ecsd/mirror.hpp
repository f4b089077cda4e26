#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <ecsd/detail/mirror_table.hpp>
#include <ecsd/detail/update_feed.hpp>

namespace ecsd {

/// A local copy of `query<Ts...>(filter)`, on a connection of its own, for one thread at a time.
///
/// It changes only inside `poll`, by whole updates, so it always shows the world at `position()`.
/// Spans, pointers and row numbers last until the next `poll`.
template <class... Ts>
class Mirror {
public:
    /// The mirror is empty until a `poll` brings its first update. It has nothing to `resume`.
    static Result<Mirror> connect(const Options& options = {}, const Filter& filter = {},
                                  const WatchOptions& watch = {},
                                  const std::vector<ElementRange>& ranges = {}) {
        auto feed =
            detail::UpdateFeed::open(options, filter, detail::selection_of<Ts...>(ranges), watch);
        if (!feed) {
            return feed.error();
        }
        return Mirror(std::move(*feed));
    }

    /// Waits for updates, applies them, and returns how many. An update's callbacks run once all of
    /// it has been applied; they must not poll or move this mirror.
    ///
    /// A lost connection is no error: it tries again for as long as it is polled, and resets if the
    /// server then has another world or history. An error, such as `schema_changed`, is final.
    Result<std::size_t> poll(std::chrono::milliseconds timeout,
                             const WatchCallbacks<Ts...>& callbacks = {}) {
        if (const auto waited = feed_.wait(timeout); !waited) {
            return waited.error();
        }
        std::size_t count = 0;
        while (auto raw = feed_.take()) {
            ++count;
            auto ranking = raw->ranking;
            const auto update = Delivery::typed(*std::move(raw));
            if (const auto applied = apply(update, std::move(ranking)); !applied) {
                return applied.error();
            }
            Delivery::call(callbacks, update, false);
        }
        return count;
    }

    /// Replaces all the parameters, and a later `poll` applies the difference. An error changes
    /// none. In an outage they are kept, and `poll` fails if the server then refuses them.
    Result<void> set_params(Parameters params) {
        auto changed = feed_.set_params(std::move(params));
        if (changed) {
            position_.reset();
        }
        return changed;
    }

    /// The moment that it shows. Absent until it has had an update for its present parameters.
    std::optional<WorldPosition> position() const { return position_; }

    /// Why it is not following the world at present, if it is not.
    const std::optional<Error>& outage() const { return feed_.outage(); }

    std::size_t size() const { return entities().size(); }
    bool empty() const { return entities().empty(); }

    /// In no order, but in the same one as each column.
    std::span<const Entity> entities() const { return table_.entities(); }

    /// The same entities in the order of `order_by`. Empty if it has no order.
    std::span<const Entity> ranking() const { return table_.ranking(); }

    /// The values for one of `Ts`, of the type that `get` of one entity gives. An optional tag's
    /// are bytes, 0 or 1.
    template <class T>
    auto column() const {
        return std::span(std::get<detail::stored_column_of<T, Ts...>()>(table_.columns()));
    }

    std::optional<std::size_t> row_of(Entity entity) const { return table_.row_of(entity); }

    /// One entity's value, or null if the mirror does not have the entity.
    template <class T>
    const auto* find(Entity entity) const {
        const auto row = row_of(entity);
        return row ? &column<T>()[*row] : nullptr;
    }

private:
    using Delivery = detail::UpdateDelivery<Ts...>;

    explicit Mirror(detail::UpdateFeed feed) : feed_(std::move(feed)) {}

    Result<void> apply(const WatchUpdate<Ts...>& update, detail::SharedRanking ranking) {
        const auto abandon = [this] {
            table_.clear();
            position_.reset();
            return feed_.reject();
        };
        try {
            if (!table_.apply(update, std::move(ranking))) {
                return abandon();
            }
        } catch (...) {
            abandon();
            throw;
        }
        position_ = update.outdated ? std::nullopt : std::optional(update.position);
        return {};
    }

    detail::UpdateFeed feed_;
    detail::MirrorTable<typename WatchUpdate<Ts...>::Added> table_;
    std::optional<WorldPosition> position_;
};

}  // namespace ecsd
