#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include <ecsd/bit_set.hpp>
#include <ecsd/small_list.hpp>

#include "expressions/expression.hpp"
#include "world/budget.hpp"
#include "world/filters/evaluate.hpp"
#include "world/world.hpp"

namespace ecsd::world {

/// Picks entities by the components that they have and lack, and by a condition on their values.
/// It belongs to one world, and lasts until that world's components change.
class Filter {
public:
    explicit Filter(const World& world) : world_(world) {}

    void require(ComponentId component);
    void exclude(ComponentId component);
    void set_condition(Condition condition);

    /// Whether it matches only entities that have some component.
    bool requires_any() const noexcept { return all_of_.any() || !sparse_all_of_.empty(); }

    /// Gives `visit` the matches, as runs, until it returns false. The order depends only on the
    /// changes that the world has committed. Each test of a row is charged to `work`.
    void for_each_run(Budget& work, const std::function<bool(const Run&)>& visit) const;

    /// Marks which rows of a run match.
    void test(const Run& run, Budget& work, RowMarks& marks) const;

private:
    void require_what_is_read(const Condition& condition);
    bool matches_table(const Table& table) const noexcept;
    bool tests_rows() const noexcept;
    SmallList<Table*, 8> matching_tables(Budget& work) const;
    const SparseColumn* smallest_sparse_set() const noexcept;
    bool visit_matches(const Run& run, Budget& work,
                       const std::function<bool(const Run&)>& visit) const;

    const World& world_;
    BitSet all_of_;
    BitSet none_of_;
    SmallList<const SparseColumn*, 4> sparse_all_of_;
    SmallList<const SparseColumn*, 4> sparse_none_of_;
    std::optional<Condition> condition_;
    std::uint64_t condition_size_ = 0;
};

}  // namespace ecsd::world
