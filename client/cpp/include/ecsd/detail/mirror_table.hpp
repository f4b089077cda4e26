#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/watch_update.hpp>

namespace ecsd::detail {

/// A value that owns its memory. There is no span over a vector of `bool`.
template <class Span, class Value = decltype(value_at(std::declval<const Span&>(), 0))>
using Stored = std::conditional_t<std::same_as<Value, bool>, std::uint8_t, Value>;

/// The place of `T` among those of `Ts` that have values.
template <class T, class... Ts>
constexpr std::size_t stored_column_of() {
    constexpr auto width = []<class U>(Type<U> /*type*/) {
        return std::tuple_size_v<decltype(Selected<U>::span(std::declval<ColumnCursor&>()))>;
    };
    static_assert((std::same_as<T, Ts> || ...), "name the type as the mirror's own list does");
    static_assert(width(type<T>) == 1, "a required tag has no values");
    std::size_t column = 0;
    (void)((std::same_as<T, Ts> || (column += width(type<Ts>), false)) || ...);
    return column;
}

using SharedRanking = std::shared_ptr<const std::vector<Entity>>;

template <class Spans>
class MirrorTable;

/// Entities and their values in packed columns. The last row fills the place of one that goes.
template <class... Spans>
class MirrorTable<std::tuple<std::span<const Entity>, Spans...>> {
public:
    std::span<const Entity> entities() const { return entities_; }
    std::span<const Entity> ranking() const {
        return ranking_ ? std::span(*ranking_) : std::span<const Entity>{};
    }
    const auto& columns() const { return columns_; }

    std::optional<std::size_t> row_of(Entity entity) const {
        const std::uint32_t* row = rows_.find(entity.slot);
        if (row == nullptr || entities_[*row] != entity) {
            return std::nullopt;
        }
        return *row;
    }

    void clear() {
        entities_.clear();
        rows_.clear();
        ranking_.reset();
        for_each_column([](auto& column) { column.clear(); });
    }

    /// False if the update does not fit the table, which then holds part of it.
    template <class... Ts>
    bool apply(const WatchUpdate<Ts...>& update, SharedRanking ranking) {
        if (update.reset) {
            clear();
        }
        const auto removes = [this](const auto& chunk) { return remove(std::get<0>(chunk)); };
        const auto adds = [this](const auto& chunk) { return this->add(chunk, places); };
        const auto changes = [this](const auto& chunk) { return this->change(chunk, places); };
        const bool ranks_as_before =
            ranking == ranking_ && update.removed.empty() && update.added.empty();
        ranking_ = std::move(ranking);
        return std::ranges::all_of(update.removed, removes) &&
               std::ranges::all_of(update.added, adds) &&
               std::ranges::all_of(update.changed, changes) && (ranks_as_before || ranking_fits());
    }

private:
    static constexpr std::index_sequence_for<Spans...> places{};

    template <class Visit>
    void for_each_column(const Visit& visit) {
        std::apply([&](auto&... column) { (visit(column), ...); }, columns_);
    }

    bool ranking_fits() const {
        const auto is_member = [this](Entity entity) { return row_of(entity).has_value(); };
        return !ranking_ ||
               (ranking_->size() == entities_.size() && std::ranges::all_of(*ranking_, is_member));
    }

    bool remove(std::span<const Entity> entities) {
        for (const Entity entity : entities) {
            const auto row = row_of(entity);
            if (!row) {
                return false;
            }
            const auto fill = [place = *row](auto& column) {
                if (place + 1 != column.size()) {
                    column[place] = std::move(column.back());
                }
                column.pop_back();
            };
            rows_[entities_.back().slot] = static_cast<std::uint32_t>(*row);
            rows_.erase(entity.slot);
            fill(entities_);
            for_each_column(fill);
        }
        return true;
    }

    template <class Chunk, std::size_t... Place>
    bool add(const Chunk& chunk, std::index_sequence<Place...> /*places*/) {
        const auto entities = std::get<0>(chunk);
        for (std::size_t from = 0; from < entities.size(); ++from) {
            rows_[entities[from].slot] = static_cast<std::uint32_t>(entities_.size());
            entities_.push_back(entities[from]);
            (std::get<Place>(columns_).push_back(value_at(std::get<Place + 1>(chunk), from)), ...);
        }
        return rows_.size() == entities_.size();
    }

    template <class Chunk, std::size_t... Place>
    bool change(const Chunk& chunk, std::index_sequence<Place...> /*places*/) {
        const auto entities = std::get<0>(chunk);
        for (std::size_t from = 0; from < entities.size(); ++from) {
            const auto row = row_of(entities[from]);
            if (!row) {
                return false;
            }
            (assign(std::get<Place>(columns_)[*row], std::get<Place + 1>(chunk), from), ...);
        }
        return true;
    }

    template <class Span>
    static void assign(Stored<Span>& value, const std::optional<Span>& span, std::size_t row) {
        if (span) {
            value = value_at(*span, row);
        }
    }

    std::vector<Entity> entities_;
    std::tuple<std::vector<Stored<Spans>>...> columns_;
    /// By slot.
    FlatHashMap<std::uint32_t, std::uint32_t> rows_;
    SharedRanking ranking_;
};

}  // namespace ecsd::detail
