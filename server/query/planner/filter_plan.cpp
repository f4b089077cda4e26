#include "query/planner/filter_plan.hpp"

#include <algorithm>
#include <utility>

#include "query/planner/needs.hpp"

namespace ecsd::query {
namespace {

bool is_own_presence(const Node& node) {
    return node.op == Op::has && node.arity == 0;
}

/// A test is false if a value that it is given is absent.
void require_what_is_tested(Nodes test, ComponentList& required) {
    if (test.back().op == Op::any_element) {
        test = expressions::operands_of(test).front();
    }
    const Node& root = test.back();
    if (root.reads_component() && (root.arity == 0 || root.op == Op::under)) {
        required.push_back(root.component);
    } else if (root.op != Op::either && root.op != Op::negation && root.op != Op::choose) {
        for (const auto component : components_needed(test.first(test.size() - 1))) {
            required.push_back(component);
        }
    }
}

}  // namespace

FilterPlan FilterPlan::of(Nodes condition) {
    FilterPlan plan;
    while (!condition.empty()) {
        const Node& root = condition.back();
        const Nodes part = condition.last(root.op == Op::both ? 1 : root.size);
        condition = condition.first(condition.size() - part.size());
        if (root.op == Op::both) {
            continue;
        }
        if (root.op == Op::negation && part.size() == 2 && is_own_presence(part.front())) {
            plan.excluded.push_back(part.front().component);
            continue;
        }
        require_what_is_tested(part, plan.required);
        if (!is_own_presence(root)) {
            plan.tests.push_back(
                {static_cast<std::uint32_t>(condition.size()), root.size, cost_of(part)});
        }
    }
    std::ranges::sort(plan.tests, {},
                      [](const Test& test) { return std::pair{test.cost, test.begin}; });
    return plan;
}

}  // namespace ecsd::query
