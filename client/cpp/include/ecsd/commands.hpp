#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ecsd/detail/action.hpp>
#include <ecsd/detail/outcome.hpp>
#include <ecsd/rows.hpp>

namespace ecsd::detail {

template <class T>
concept OneEntity = std::same_as<T, Entity> || std::convertible_to<T, std::string_view>;

/// The column that holds `T` in a chunk of `Rows<Ts...>`.
template <class T, class... Ts>
constexpr std::size_t column_of() {
    static_assert((std::same_as<T, Ts> || ...) && Selected<T>::required == 1,
                  "only a component that the rows require can be written back");
    std::size_t column = 0;
    (void)((std::same_as<T, Ts> || (column += Selected<Ts>::required, false)) || ...);
    return column;
}

}  // namespace ecsd::detail

namespace ecsd {

/// Every command. A `Client` runs each as a request of its own and returns a `Result<T>`; a
/// `Batch` collects them and returns a `Promised<T>`.
///
/// No command keeps a reference to its arguments, and a command of any size is atomic.
template <class Self, template <class> class Out>
class Commands {
public:
    /// Defining the same thing again changes nothing. Other commands can use a component once
    /// the request that defines it has been sent, so not in the same batch.
    Out<Defined> define(const std::vector<Component>& components) {
        return run(detail::Define{components}, detail::to_defined);
    }

    /// The named components or, without names, all of them.
    Out<std::vector<Component>> describe(const Names& names = {}) {
        return run(detail::Describe{names}, detail::to_components);
    }

    /// One entity: `spawn({Position{1, 2, 3}, type<Enemy>}, "grunt")`.
    Out<Entity> spawn(const Columns& columns = {}, std::string_view name = {}) {
        return run(detail::Spawn{1, columns, name.empty() ? Names{} : Names{name}},
                   detail::to_entity);
    }

    /// `names` has none, or one for each entity; an empty one leaves its entity unnamed.
    Out<std::vector<Entity>> spawn(std::size_t count, const Columns& columns = {},
                                   const Names& names = {}) {
        return run(detail::Spawn{count, columns, names}, detail::to_entities);
    }

    Out<Applied> despawn(const Target& target, IfMissing if_missing = IfMissing::refuse) {
        return run(detail::Despawn{target, if_missing}, detail::to_applied);
    }

    /// A whole value adds its component where that is absent; a field needs it to be there. A
    /// filter as the target takes single values only.
    Out<Applied> set(const Target& target, const Columns& columns,
                     IfMissing if_missing = IfMissing::refuse) {
        return run(detail::Set{target, columns, if_missing}, detail::to_applied);
    }

    /// Writes components back from rows that were changed in place: `set<Position>(rows)`.
    template <class... Changed, class... Ts>
    Out<Applied> set(const Rows<Ts...>& rows, IfMissing if_missing = IfMissing::refuse) {
        static_assert(sizeof...(Changed) > 0, "name the components to write back");
        const std::array sources{
            detail::WriteBack::Source{type<Changed>, detail::column_of<Changed, Ts...>()}...};
        return run(detail::WriteBack{rows.raw_.chunks, sources, if_missing}, detail::to_applied);
    }

    template <class... Ts>
    Out<Applied> remove(const Target& target, IfMissing if_missing = IfMissing::refuse) {
        static_assert(sizeof...(Ts) > 0, "name the components to remove");
        return remove_raw(target, {ComponentKey(type<Ts>)...}, if_missing);
    }

    Out<Applied> remove_raw(const Target& target, const std::vector<ComponentKey>& components,
                            IfMissing if_missing = IfMissing::refuse) {
        return run(detail::Remove{target, components, if_missing}, detail::to_applied);
    }

    /// One name for each target; an empty one leaves its entity unnamed.
    Out<Applied> rename(const Target& target, const Names& names,
                        IfMissing if_missing = IfMissing::refuse) {
        return run(detail::Rename{target, names, if_missing}, detail::to_applied);
    }

    /// One entity, by handle or name: `get<Position>(hero)` gives a `Position`, and several types
    /// give a tuple. An optional tag gives a `bool`, and `Name` a `std::string`.
    template <class... Ts, detail::OneEntity One>
    auto get(const One& entity) {
        return run(detail::Get{entity, detail::selection_of<Ts...>(), IfMissing::refuse, true},
                   &to_values<Ts...>);
    }

    /// Rows in the order of the targets, without those that were skipped.
    template <class... Ts>
    Out<Rows<Ts...>> get(const Target& target, IfMissing if_missing = IfMissing::refuse) {
        return run(detail::Get{target, detail::selection_of<Ts...>(), if_missing}, &to_rows<Ts...>);
    }

    Out<RawRows> get_raw(const Target& target, const Selection& selection,
                         IfMissing if_missing = IfMissing::refuse) {
        return run(detail::Get{target, selection, if_missing}, detail::to_rows);
    }

    /// The entities that match the filter and have each of `Ts` that is not optional.
    template <class... Ts>
    Out<Rows<Ts...>> query(const Filter& filter = {}, const Page& page = {}) {
        const Selection selection = detail::selection_of<Ts...>();
        return run(detail::Query{filter, &selection, page}, &to_rows<Ts...>);
    }

    Out<RawRows> query_raw(const Selection& selection, const Filter& filter = {},
                           const Page& page = {}) {
        return run(detail::Query{filter, &selection, page}, detail::to_rows);
    }

    Out<std::uint64_t> count(const Filter& filter = {}, const Page& page = {}) {
        return run(detail::Query{filter, nullptr, page}, detail::to_count);
    }

    /// Refuses the request unless every target is alive and matches the filter.
    Out<void> expect(const Target& target, const Filter& filter = {}) {
        return run(detail::Expect{target, filter}, detail::to_nothing);
    }

    /// Refuses the request unless the number of matches is in range.
    Out<void> expect_count(const Filter& filter, const CountRange& range) {
        return run(detail::ExpectCount{filter, range}, detail::to_nothing);
    }

    /// The state hash: 32 hexadecimal digits.
    Out<std::string> hash() { return run(detail::Hash{}, detail::to_hash); }

    Out<Statistics> stats() { return run(detail::Stats{}, detail::to_statistics); }

    Out<LogLines> read_log(const LogQuery& lines = {}) { return run(lines, detail::to_log_lines); }

    /// False if the server's rate limit suppressed the line.
    Out<bool> write_log(LogLevel level, std::string_view text) {
        return run(detail::WriteLog{level, text}, detail::to_flag);
    }

private:
    friend Self;
    Commands() = default;

    template <class T>
    Out<T> run(const detail::Action& action, detail::Convert<T> convert) {
        return static_cast<Self&>(*this).submit(action, convert);
    }

    template <class... Ts>
    using Values = decltype(detail::first_values<Ts...>(std::declval<const Chunk&>()));

    template <class... Ts>
    static Values<Ts...> to_values(detail::Outcome&& outcome) {
        return detail::first_values<Ts...>(detail::to_rows(std::move(outcome)).chunks.at(0));
    }

    template <class... Ts>
    static Rows<Ts...> to_rows(detail::Outcome&& outcome) {
        return Rows<Ts...>(detail::to_rows(std::move(outcome)));
    }
};

}  // namespace ecsd
