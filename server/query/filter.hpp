#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/small_list.hpp>

#include "query/execution/batch.hpp"
#include "query/planner/filter_plan.hpp"
#include "query/planner/index_plan.hpp"
#include "world/budget.hpp"
#include "world/world.hpp"

namespace ecsd::query {

/// What a filter did to find its matches.
struct Scan {
    std::size_t tables = 0;
    /// Set if it went through the members of this sparse component, and not through the tables.
    const world::SparseColumn* sparse = nullptr;
    /// Set if it took the rows that an index offered.
    std::optional<IndexName> index{};
    std::uint64_t visited = 0;
    std::uint64_t matched = 0;
};

/// Picks entities by the components that they have and lack, and by a condition on their values.
/// It belongs to one world, and lasts until that world's components change. No entity has a
/// component that the world does not define.
class Filter {
public:
    /// Times to live count from `now`.
    explicit Filter(const world::World& world, world::WorldTime now = {})
        : world_(world), now_(now) {}

    void require(ComponentId component);
    void exclude(ComponentId component);
    /// At most once. An empty one is true.
    void set_condition(Expression condition);

    /// From now on, runs and lists of its matches come in the order of their slots.
    void hide_row_order() noexcept { hides_row_order_ = true; }

    /// Whether it matches only entities that have some component.
    bool requires_any() const noexcept { return all_of_.any() || !sparse_all_of_.empty(); }

    /// The parts of the condition that each match passes, beside those about components.
    SmallList<Nodes, 4> tests() const;

    /// Gives `visit` batches whose wanted rows are the matches, until it returns false. The order
    /// depends only on the changes that the world has committed. Each test is charged to `work`.
    Scan for_each_batch(world::Budget& work, const std::function<bool(const Batch&)>& visit) const;
    /// The same, as runs of matches.
    Scan for_each_run(world::Budget& work,
                      const std::function<bool(const world::Run&)>& visit) const;

    /// Calls `visit(entity, matches)` for each of some live entities, in their order.
    template <class Visit>
    void test_each(std::span<const Entity> entities, world::Budget& work, Visit visit) const {
        const Setting setting{world_, work, now_};
        Slots room;
        Marks marks;
        while (!entities.empty()) {
            const Batch batch = Batch::first_of(world_, entities, room);
            test(setting, batch, marks);
            for (std::size_t i = 0; i < batch.count; ++i) {
                visit(entities[i], marks[i] != 0);
            }
            entities = entities.subspan(batch.count);
        }
    }

    /// Lines for a person. `text` is that of the condition.
    /// The numbers of archetypes depend on components that the filter does not name.
    std::vector<std::string> explain(const Scan& scan, std::string_view text,
                                     bool counts_archetypes) const;

private:
    friend class Search;

    /// A component that is kept apart from the tables.
    struct Sparse {
        ComponentId component;
        const world::SparseColumn* members;
    };

    bool matches_table(const world::Table& table) const noexcept;
    /// Returns how many match.
    std::uint32_t test(const Setting& setting, Batch batch, Marks& marks) const;
    void mark_by_components(const Batch& batch, Marks& marks) const;

    const world::World& world_;
    world::WorldTime now_;
    BitSet all_of_;
    BitSet none_of_;
    SmallList<Sparse, 4> sparse_all_of_;
    SmallList<Sparse, 4> sparse_none_of_;
    bool requires_undefined_ = false;
    bool hides_row_order_ = false;
    Expression condition_;
    SmallList<FilterPlan::Test, 4> tests_;
};

}  // namespace ecsd::query
