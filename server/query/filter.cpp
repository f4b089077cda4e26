#include "query/filter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"
#include "query/execution/evaluator.hpp"
#include "query/search.hpp"
#include "query/slot_order.hpp"

namespace ecsd::query {
namespace {

using world::Budget;
using world::Run;
using world::Table;

bool visit_runs(const world::World& world, const Batch& batch,
                const std::function<bool(const Run&)>& visit) {
    const std::uint8_t* const marks = batch.wanted;
    if (marks == nullptr) {
        return visit(batch.run);
    }
    const bool is_run = batch.run.table != nullptr;
    for (auto begin = find_mark(marks, 0, batch.count, 1); begin < batch.count;) {
        const bool is_alone = !is_run || begin + 1 == batch.count || marks[begin + 1] == 0;
        const auto end = is_alone ? begin + 1 : find_mark(marks, begin, batch.count, 0);
        if (!visit(is_run ? Run{batch.run.table, batch.run.row + begin, end - begin}
                          : world.row_of(batch.slots[begin]))) {
            return false;
        }
        begin = find_mark(marks, end, batch.count, 1);
    }
    return true;
}

}  // namespace

void Filter::require(ComponentId component) {
    if (!world_.catalog().contains(component)) {
        requires_undefined_ = true;
    } else if (const auto* members = world_.sparse().find(component); members == nullptr) {
        all_of_.set(index_of(component));
    } else if (std::ranges::count(sparse_all_of_, component, &Sparse::component) == 0) {
        sparse_all_of_.push_back({component, members});
    }
}

void Filter::exclude(ComponentId component) {
    if (!world_.catalog().contains(component)) {
        return;
    }
    if (const auto* members = world_.sparse().find(component)) {
        sparse_none_of_.push_back({component, members});
    } else {
        none_of_.set(index_of(component));
    }
}

void Filter::set_condition(Expression condition) {
    auto plan = FilterPlan::of(condition);
    for (const auto component : plan.required) {
        require(component);
    }
    for (const auto component : plan.excluded) {
        exclude(component);
    }
    condition_ = std::move(condition);
    tests_ = std::move(plan.tests);
}

SmallList<Nodes, 4> Filter::tests() const {
    SmallList<Nodes, 4> trees;
    for (const auto& test : tests_) {
        trees.push_back(test.in(condition_));
    }
    return trees;
}

bool Filter::matches_table(const Table& table) const noexcept {
    return !requires_undefined_ && table.mask().contains(all_of_) &&
           !table.mask().intersects(none_of_);
}

Scan Filter::for_each_batch(Budget& work, const std::function<bool(const Batch&)>& visit) const {
    Search search(*this, work);
    search.visit_all(visit);
    return search.scan();
}

Scan Filter::for_each_run(Budget& work, const std::function<bool(const Run&)>& visit) const {
    const auto as_stored = [&](const std::function<bool(const Run&)>& take) {
        return for_each_batch(work,
                              [&](const Batch& batch) { return visit_runs(world_, batch, take); });
    };
    if (!hides_row_order_) {
        return as_stored(visit);
    }
    SlotOrder order;
    const Scan scan = as_stored([&](const Run& run) {
        order.add(run);
        return true;
    });
    work.spend(scan.matched);
    order.for_each_run(world_, visit);
    return scan;
}

void Filter::mark_by_components(const Batch& batch, Marks& marks) const {
    if (batch.run.table != nullptr) {
        std::memset(marks.data(), matches_table(*batch.run.table) ? 1 : 0, batch.count);
    } else {
        for (const auto slot : std::span{batch.slots, batch.count}) {
            __builtin_prefetch(&world_.entities().at_slot(slot));
        }
        const Table* last = nullptr;
        for (std::uint32_t i = 0; i < batch.count; ++i) {
            const Table* table = world_.row_of(batch.slots[i]).table;
            marks[i] = std::exchange(last, table) == table ? marks[i - 1] : matches_table(*table);
        }
    }
    const auto keep = [&](std::span<const Sparse> sets, bool membership) {
        for (const auto& [component, members] : sets) {
            for (std::uint32_t i = 0; i < batch.count; ++i) {
                marks[i] = marks[i] != 0 && members->contains(batch.slots[i]) == membership ? 1 : 0;
            }
        }
    };
    keep(sparse_all_of_, true);
    keep(sparse_none_of_, false);
}

std::uint32_t Filter::test(const Setting& setting, Batch batch, Marks& marks) const {
    Budget& work = setting.work;
    work.spend(batch.count * (1 + sparse_all_of_.size() + sparse_none_of_.size()));
    const bool all_have_components = batch.run.table != nullptr && sparse_all_of_.empty() &&
                                     sparse_none_of_.empty() && matches_table(*batch.run.table);
    auto matched = batch.count;
    if (!all_have_components || tests_.empty()) {
        mark_by_components(batch, marks);
        batch.wanted = marks.data();
        matched = count_marks(marks.data(), batch.count);
    }
    Marks passed;
    for (const auto* next = tests_.begin(); matched > 0 && next != tests_.end(); ++next) {
        work.spend(batch.count * next->cost);
        const bool is_first = batch.wanted == nullptr;
        mark(setting, next->in(condition_), batch, (is_first ? marks : passed).data());
        keep_marks(marks.data(), is_first ? nullptr : passed.data(), batch.count);
        batch.wanted = marks.data();
        matched = count_marks(marks.data(), batch.count);
    }
    return matched;
}

std::vector<std::string> Filter::explain(const Scan& scan, std::string_view text,
                                         bool counts_archetypes) const {
    const auto& catalog = world_.catalog();
    std::string picked_by;
    const auto name_all = [&](const BitSet& components, std::string_view lead) {
        components.for_each([&](std::size_t id) {
            picked_by += std::exchange(lead, ", ");
            picked_by += catalog[static_cast<ComponentId>(id)].name;
        });
    };
    name_all(all_of_, " with ");
    name_all(none_of_, " without ");
    const auto count =
        counts_archetypes ? fmt::format("{} of {}", scan.tables, world_.tables().size()) : "the";
    std::vector lines{fmt::format("pick {} archetypes{}", count, picked_by)};
    if (scan.index) {
        const bool only_counts = scan.visited < scan.matched;
        lines.push_back(fmt::format("{} in the {} index of {}",
                                    only_counts ? "count the matches" : "look up the rows",
                                    scan.index->kind, scan.index->of));
        if (only_counts) {
            return lines;
        }
    }
    for (const auto& [component, members] : sparse_all_of_) {
        lines.push_back(fmt::format("{} the sparse {}",
                                    members == scan.sparse && !scan.index
                                        ? "visit only the rows with"
                                        : "keep the rows with",
                                    catalog[component].name));
    }
    for (const auto& [component, members] : sparse_none_of_) {
        lines.push_back("keep the rows without the sparse " + catalog[component].name);
    }
    for (const auto& test : tests_) {
        const Node& root = test.in(condition_).back();
        const bool is_sweep = root.op == Op::within && root.arity == 0;
        lines.push_back(
            fmt::format("{} {}", is_sweep ? "sweep an interval for" : "test",
                        printable(text.substr(root.span.begin, root.span.end - root.span.begin))));
    }
    return lines;
}

}  // namespace ecsd::query
