#include "query/execution/absence.hpp"

#include <algorithm>
#include <cstdint>

#include "query/execution/evaluator.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::query {

// A long sum nests in its first operand. So that is computed only where a handle is needed.
Absence Absence::of(const Setting& setting, Nodes tree, const Batch& row) {
    const auto value_of = [&](Nodes part) {
        setting.work.spend(cost_of(part));
        return evaluate(setting, part, row);
    };
    while (tree.back().arity > 0) {
        const auto operands = expressions::operands_of(tree);
        if (tree.back().op == Op::choose) {
            tree = operands[as_marks(value_of(operands[0]), 1).own_marks()[0] != 0 ? 1 : 2];
            continue;
        }
        if (tree.back().op == Op::nearest) {
            const Nodes radius = operands[0].first(operands[0].size() - 1);
            tree = value_of(radius).has(0) ? operands[0] : radius;
            if (tree.back().op == Op::candidates) {
                break;
            }
            continue;
        }
        if (tree.back().op == Op::read) {
            if (const Values handle = value_of(operands[0]); handle.has(0)) {
                return {&tree.back(), expressions::handle_from(handle.at<std::int64_t>(0))};
            }
        }
        const auto* later = std::find_if(operands.begin() + 1, operands.end(),
                                         [&](Nodes operand) { return !value_of(operand).has(0); });
        tree = later != operands.end() ? *later : operands[0];
    }
    return {&tree.back(), setting.world.entities().handle_at(row.slots[0])};
}

}  // namespace ecsd::query
