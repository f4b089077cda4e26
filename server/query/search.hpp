#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <ecsd/small_list.hpp>

#include "query/filter.hpp"
#include "query/planner/index_plan.hpp"

namespace ecsd::query {

/// Finds a filter's matches in its world as that is now: by sweeping tables, by going through the
/// members of a sparse component, or by asking an index, whichever looks at the fewest rows.
class Search {
public:
    /// It is given batches whose wanted rows are matches, and returns false to stop.
    using Visit = std::function<bool(const Batch&)>;

    /// Each test is charged to `work`.
    Search(const Filter& filter, world::Budget& work);
    Search(const Search&) = delete;
    Search& operator=(const Search&) = delete;

    const Setting& setting() const noexcept { return setting_; }
    /// What it has done so far.
    const Scan& scan() const noexcept { return scan_; }

    /// The rows of the tables that match, and how many of them could be looked up one by one in the
    /// time that `visit_all` takes.
    std::size_t rows() const noexcept { return rows_; }
    std::size_t cost() const noexcept { return plan_ ? plan_->cost() : 0; }

    /// At most once. The order is the same with an index as without.
    void visit_all(const Visit& visit);
    /// In its place. It starts with room for `expected`.
    std::vector<Entity> entities_in_any_order(std::size_t expected);
    /// In its place: the number of matches, or `most` if that is less.
    std::uint64_t count(std::uint64_t most);

    /// The matches among some live entities that an index has offered, in their order.
    bool visit_among(IndexName index, std::span<const std::uint32_t> slots, const Visit& visit);

    /// For one who starts again, so that `scan` counts no match twice.
    void forget_matches() noexcept { scan_.matched = 0; }

    /// Null unless the filter confines its matches to a box, along the axes of a spatial index.
    const IndexPlan::Region* region() const noexcept { return plan_ ? plan_->region() : nullptr; }

    /// Set if every match has an entry among these.
    std::optional<world::Ranks> ranks_in(const world::OrderedIndex& index) const;
    /// Whether all of those entries match or, if there are no such ranks, all of the index's.
    bool takes_all_in(const world::OrderedIndex& index) const;

private:
    void find_tables();
    void put_in_order(std::vector<std::uint32_t>& slots) const;
    bool visit_slots(std::span<const std::uint32_t> slots, const Visit& visit);
    bool visit_matches(Batch batch, const Visit& visit);

    const Filter& filter_;
    Setting setting_;
    SmallList<world::Table*, 8> tables_;
    std::size_t rows_ = 0;
    /// Only in a world that has indexes.
    std::optional<IndexPlan> plan_;
    Scan scan_;
};

}  // namespace ecsd::query
