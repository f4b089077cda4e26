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
#include <ecsd/groups.hpp>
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
///
/// Its functions are public. The class itself is not: do not name it, or its parameters.
template <class Self, template <class> class Out>
class Commands {
public:
    /// Defining the same thing again changes nothing. Other commands can use a component once
    /// the request that defines it has been sent, so not in the same batch.
    Out<Defined> define(const std::vector<Component>& components) {
        return run(detail::Define{components}, detail::to_defined);
    }

    /// As `define`, but converts the stored values of the components that have changed. It must
    /// fit one frame.
    Out<Migrated> migrate(const std::vector<Component>& components,
                          const MigrateOptions& options = {}) {
        return run(detail::Migrate{components, options}, detail::to_migrated);
    }

    /// The named components or, without names, all of them.
    Out<std::vector<Component>> describe(const Names& names = {}) {
        return run(detail::Describe{names}, detail::to_components);
    }

    /// One entity: `spawn({Position{1, 2, 3}, type<Enemy>}, "grunt")`.
    Out<Entity> spawn(const Columns& columns = {}, std::string_view name = {},
                      const Ttls& ttl = {}) {
        return run(detail::Spawn{1, columns, name.empty() ? Names{} : Names{name}, ttl},
                   detail::to_entity);
    }

    /// `names` has none, or one for each entity; an empty one leaves its entity unnamed.
    Out<std::vector<Entity>> spawn(std::size_t count, const Columns& columns = {},
                                   const Names& names = {}, const Ttls& ttls = {}) {
        return run(detail::Spawn{count, columns, names, ttls}, detail::to_entities);
    }

    /// As `spawn`, with a template's components and values. The columns are written over those.
    Out<Entity> spawn_from(const ComponentKey& recipe, const Columns& columns = {},
                           std::string_view name = {}, const Ttls& ttl = {}) {
        return run(detail::Spawn{1, columns, name.empty() ? Names{} : Names{name}, ttl, &recipe},
                   detail::to_entity);
    }

    Out<std::vector<Entity>> spawn_from(const ComponentKey& recipe, std::size_t count,
                                        const Columns& columns = {}, const Names& names = {},
                                        const Ttls& ttls = {}) {
        return run(detail::Spawn{count, columns, names, ttls, &recipe}, detail::to_entities);
    }

    Out<Applied> despawn(const Target& target, IfUnable if_unable = IfUnable::refuse) {
        return run(detail::Despawn{target, if_unable}, detail::to_applied);
    }

    /// A whole value adds its component where that is absent; a field needs it to be there. A
    /// filter as the target takes single values only.
    Out<Applied> set(const Target& target, const Columns& columns,
                     IfUnable if_unable = IfUnable::refuse) {
        return run(detail::Set{target, columns, if_unable}, detail::to_applied);
    }

    /// Writes components back from rows that were changed in place: `set<Position>(rows)`.
    template <class... Changed, class... Ts>
    Out<Applied> set(const Rows<Ts...>& rows, IfUnable if_unable = IfUnable::refuse) {
        static_assert(sizeof...(Changed) > 0, "name the components to write back");
        static_assert(!(detail::Selector<Changed> || ...), "only structs change in place");
        const std::array sources{
            detail::WriteBack::Source{type<Changed>, detail::column_of<Changed, Ts...>()}...};
        return run(detail::WriteBack{rows.raw_.chunks, sources, if_unable}, detail::to_applied);
    }

    /// Arithmetic on the server: `update(hero, "Health.hp = min(Health.hp + 5, Health.max)")`. A
    /// filter's match is passed over if the assignments meet a value that is absent.
    Out<Applied> update(const Target& target, std::string_view assignments,
                        IfUnable if_unable = IfUnable::refuse) {
        return run(detail::Update{target, assignments, {}, if_unable}, detail::to_applied);
    }

    /// `update(moving, "Position += Velocity * $dt", {{"dt", dt}})`. The assignments and a filter
    /// share their parameters. With listed targets, a list can hold a value for each.
    Out<Applied> update(const Target& target, std::string_view assignments,
                        const Parameters& params, IfUnable if_unable = IfUnable::refuse) {
        return run(detail::Update{target, assignments, params, if_unable}, detail::to_applied);
    }

    template <class... Ts>
    Out<Applied> remove(const Target& target, IfUnable if_unable = IfUnable::refuse) {
        static_assert(sizeof...(Ts) > 0, "name the components to remove");
        return remove_raw(target, {ComponentKey(type<Ts>)...}, if_unable);
    }

    Out<Applied> remove_raw(const Target& target, const std::vector<ComponentKey>& components,
                            IfUnable if_unable = IfUnable::refuse) {
        return run(detail::Remove{target, components, if_unable}, detail::to_applied);
    }

    /// One name for each target; an empty one leaves its entity unnamed.
    Out<Applied> rename(const Target& target, const Names& names,
                        IfUnable if_unable = IfUnable::refuse) {
        return run(detail::Rename{target, names, if_unable}, detail::to_applied);
    }

    /// The server despawns the targets after this much world time. `std::nullopt` calls that off.
    Out<Applied> set_ttl(const Target& target, const Ttls& ttls,
                         IfUnable if_unable = IfUnable::refuse) {
        return run(detail::SetTtl{target, ttls, if_unable}, detail::to_applied);
    }

    // Every kind of collection takes every edit. An element's C++ type must be the collection's,
    // and an index counts from 0 for the oldest, or from -1 for the newest.

    /// Adds the same element, or range of elements, to every target, and the collection where that
    /// is absent.
    template <class Values>
        requires detail::Element<Values> || detail::ElementList<Values>
    Out<Applied> push(const Target& target, const ComponentKey& collection, const Values& elements,
                      const PushOptions& options = {}) {
        return push_raw(target, Column::elements(collection, elements), options);
    }

    /// `elements` has an element for each target, or a range of them for each.
    template <class Values>
        requires detail::ElementList<Values> || detail::ElementLists<Values>
    Out<Applied> push_each(const Target& target, const ComponentKey& collection,
                           const Values& elements, const PushOptions& options = {}) {
        return push_raw(target, per_target(collection, elements), options);
    }

    /// A column from `Column::each` without offsets has one element for each target.
    Out<Applied> push_raw(const Target& target, const Column& elements,
                          const PushOptions& options = {}) {
        return edit(detail::Push{target, elements, options});
    }

    /// Removes elements from one entity, and returns them: none if it was skipped.
    template <detail::Element Item, detail::OneEntity One>
    Out<std::vector<Item>> pop(const One& entity, const ComponentKey& collection,
                               const PopOptions& options = {}) {
        return edit(detail::Pop{entity, detail::collection_of<Item>(collection), options},
                    &to_elements<Item>);
    }

    /// Rows in the order of the targets, without those that were skipped.
    template <detail::Element Item>
    Out<Popped<Item>> pop(const Target& target, const ComponentKey& collection,
                          const PopOptions& options = {}) {
        return edit(detail::Pop{target, detail::collection_of<Item>(collection), options},
                    &to_rows<Elements<void, Item>>);
    }

    Out<RawRows> pop_raw(const Target& target, const ComponentKey& collection,
                         const PopOptions& options = {}) {
        return edit(detail::Pop{target, collection, options}, detail::to_rows);
    }

    /// Drops the oldest elements, so that at most `lengths` are left.
    Out<Applied> trim(const Target& target, const ComponentKey& collection, const Numbers& lengths,
                      IfUnable if_unable = IfUnable::refuse) {
        return edit(detail::Trim{target, collection, lengths, if_unable});
    }

    Out<Applied> clear(const Target& target, const ComponentKey& collection,
                       IfUnable if_unable = IfUnable::refuse) {
        return trim(target, collection, 0, if_unable);
    }

    /// `elements` is one for all targets, or a range with one for each.
    template <class Values>
        requires detail::Element<Values> || detail::ElementList<Values>
    Out<Applied> set_at(const Target& target, const ComponentKey& collection,
                        const Numbers& indexes, const Values& elements,
                        IfUnable if_unable = IfUnable::refuse) {
        return set_at_raw(target, indexes, per_target(collection, elements), if_unable);
    }

    Out<Applied> set_at_raw(const Target& target, const Numbers& indexes, const Column& elements,
                            IfUnable if_unable = IfUnable::refuse) {
        return edit(detail::SetAt{target, elements, indexes, if_unable});
    }

    /// Adds an element so that it has this index: 0 makes it the oldest, and -1 the newest. A full
    /// ring then drops its oldest. `elements` is as for `set_at`.
    template <class Values>
        requires detail::Element<Values> || detail::ElementList<Values>
    Out<Applied> insert(const Target& target, const ComponentKey& collection,
                        const Numbers& indexes, const Values& elements,
                        IfUnable if_unable = IfUnable::refuse) {
        return insert_raw(target, indexes, per_target(collection, elements), if_unable);
    }

    Out<Applied> insert_raw(const Target& target, const Numbers& indexes, const Column& elements,
                            IfUnable if_unable = IfUnable::refuse) {
        return edit(detail::Insert{target, elements, indexes, if_unable});
    }

    Out<Applied> erase_at(const Target& target, const ComponentKey& collection,
                          const Numbers& indexes, IfUnable if_unable = IfUnable::refuse) {
        return edit(detail::EraseAt{target, collection, indexes, if_unable});
    }

    /// Removes the oldest element with the same bytes. `elements` is as for `set_at`.
    template <class Values>
        requires detail::Element<Values> || detail::ElementList<Values>
    Out<Applied> erase_value(const Target& target, const ComponentKey& collection,
                             const Values& elements, IfUnable if_unable = IfUnable::refuse) {
        return erase_value_raw(target, per_target(collection, elements), if_unable);
    }

    Out<Applied> erase_value_raw(const Target& target, const Column& elements,
                                 IfUnable if_unable = IfUnable::refuse) {
        return edit(detail::EraseValue{target, elements, if_unable});
    }

    /// One entity, by handle or name: `get<Position>(hero)` gives a `Position`, and several types
    /// give a tuple. The values own their memory; `Rows` lists their types.
    template <class... Ts, detail::OneEntity One>
    auto get(const One& entity, const std::vector<ElementRange>& ranges = {}) {
        return run(detail::Get{entity, detail::selection_of<Ts...>(ranges), IfUnable::refuse, true},
                   &to_values<Ts...>);
    }

    /// Rows in the order of the targets, without those that were skipped.
    template <class... Ts>
    Out<Rows<Ts...>> get(const Target& target, IfUnable if_unable = IfUnable::refuse,
                         const std::vector<ElementRange>& ranges = {}) {
        return run(detail::Get{target, detail::selection_of<Ts...>(ranges), if_unable},
                   &to_rows<Ts...>);
    }

    Out<RawRows> get_raw(const Target& target, const Selection& selection,
                         IfUnable if_unable = IfUnable::refuse) {
        return run(detail::Get{target, selection, if_unable}, detail::to_rows);
    }

    /// The targets, and then all that would be despawned with them. Each entity comes once, and a
    /// dependent after an entity that it points at. The targets must fit one frame.
    template <class... Ts>
    Out<Rows<Ts...>> get_with_dependents(const Target& target,
                                         IfUnable if_unable = IfUnable::refuse,
                                         const std::vector<ElementRange>& ranges = {}) {
        static_assert(((detail::Selected<Ts>::required == 0) && ...),
                      "a dependent may lack any component, so ask for std::optional<T>");
        return run(detail::Get{.target = target,
                               .selection = detail::selection_of<Ts...>(ranges),
                               .if_unable = if_unable,
                               .dependents = true},
                   &to_rows<Ts...>);
    }

    /// The selection may require no component.
    Out<RawRows> get_with_dependents_raw(const Target& target, const Selection& selection,
                                         IfUnable if_unable = IfUnable::refuse) {
        return run(detail::Get{.target = target,
                               .selection = selection,
                               .if_unable = if_unable,
                               .dependents = true},
                   detail::to_rows);
    }

    /// The entities that match the filter and have each of `Ts` that is not optional.
    template <class... Ts>
    Out<Rows<Ts...>> query(const Filter& filter = {}, const QueryOptions& options = {},
                           const std::vector<ElementRange>& ranges = {}) {
        const Selection selection = detail::selection_of<Ts...>(ranges);
        return run(detail::Query{filter, &selection, options}, &to_rows<Ts...>);
    }

    Out<RawRows> query_raw(const Filter& filter, const Selection& selection,
                           const QueryOptions& options = {}) {
        return run(detail::Query{filter, &selection, options}, detail::to_rows);
    }

    Out<std::uint64_t> count(const Filter& filter = {}, const QueryOptions& options = {}) {
        return run(detail::Query{filter, nullptr, options}, detail::to_count);
    }

    /// `aggregate({}, {"sum(Wallet.gold) as gold", "count() as n"}, {"Member.guild as guild"})`.
    /// Without `by` there is exactly one group. The texts use the filter's parameters.
    Out<Groups> aggregate(const Filter& filter, const std::vector<std::string>& aggregates,
                          const std::vector<std::string>& by = {}) {
        return run(detail::AggregateQuery{filter, aggregates, by}, detail::to_groups);
    }

    /// Runs `query<Ts...>`, and says how in place of its rows.
    template <class... Ts>
    Out<Explanation> explain(const Filter& filter = {}, const QueryOptions& options = {}) {
        const Selection selection = detail::selection_of<Ts...>({});
        return run(detail::Query{filter, &selection, options, true}, detail::to_explanation);
    }

    /// Runs `aggregate`, and says how in place of its groups.
    Out<Explanation> explain_aggregate(const Filter& filter,
                                       const std::vector<std::string>& aggregates,
                                       const std::vector<std::string>& by = {}) {
        return run(detail::AggregateQuery{filter, aggregates, by, true}, detail::to_explanation);
    }

    /// Refuses the request unless every target is alive and matches the filter.
    Out<void> expect(const Target& target, const Filter& filter = {}) {
        return run(detail::Expect{target, filter}, detail::to_nothing);
    }

    /// Refuses the request unless every target already holds the very bytes that `set` would store.
    /// The column of a collection that has a range holds only the elements in that range.
    Out<void> expect_values(const Target& target, const Columns& columns,
                            const std::vector<ElementRange>& ranges = {}) {
        return run(detail::ExpectValues{target, columns, ranges}, detail::to_nothing);
    }

    /// Refuses the request unless each target has its name. An empty one stands for none.
    Out<void> expect_names(const Target& target, const Names& names) {
        return run(detail::ExpectNames{target, names}, detail::to_nothing);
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
    Out<bool> write_log(std::string_view text, LogLevel level = LogLevel::info) {
        return run(detail::WriteLog{level, text}, detail::to_flag);
    }

private:
    friend Self;
    Commands() = default;

    template <class T>
    Out<T> run(const detail::Action& action, detail::Convert<T> convert) {
        return static_cast<Self&>(*this).submit(action, convert);
    }

    template <class T = Applied>
    Out<T> edit(const detail::CollectionEdit& action,
                detail::Convert<T> convert = detail::to_applied) {
        return run(action, convert);
    }

    /// Unlike `Column::elements`, it takes a range of elements as one for each target.
    template <class Given>
    static Column per_target(const ComponentKey& collection, const Given& elements) {
        if constexpr (detail::ElementList<Given>) {
            return Column::each(
                detail::collection_of<std::ranges::range_value_t<Given>>(collection),
                std::as_bytes(std::span{elements}));
        } else {
            return Column::elements(collection, elements);
        }
    }

    template <class Item>
    static std::vector<Item> to_elements(detail::Outcome&& outcome) {
        const RawRows rows = detail::to_rows(std::move(outcome));
        return rows.chunks.empty()
                   ? std::vector<Item>{}
                   : detail::Reading<Elements<void, Item>>::copy(rows.chunks[0].columns[0][0]);
    }

    template <class... Ts>
    using FirstValues = decltype(detail::first_values<Ts...>(std::declval<const Chunk&>()));

    template <class... Ts>
    static FirstValues<Ts...> to_values(detail::Outcome&& outcome) {
        return detail::first_values<Ts...>(detail::to_rows(std::move(outcome)).chunks.at(0));
    }

    template <class... Ts>
    static Rows<Ts...> to_rows(detail::Outcome&& outcome) {
        return Rows<Ts...>(detail::to_rows(std::move(outcome)));
    }
};

}  // namespace ecsd
