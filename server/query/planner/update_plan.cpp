#include "query/planner/update_plan.hpp"

#include <algorithm>

namespace ecsd::query {
namespace {

bool can_sweep(const Node& node, const Node& target) {
    switch (node.op) {
        case Op::read:
            // In `P *= P.x`, the first number would be stored before the others have read it.
            return node.source == Source::field && node.arity == 0 &&
                   (node.width == target.width || node.component != target.component);
        case Op::constant:
        case Op::negate:
        case Op::add:
        case Op::subtract:
        case Op::multiply:
        case Op::divide:
        case Op::min:
        case Op::max:
        case Op::abs:
        case Op::sqrt:
        case Op::floor:
        case Op::ceil:
        case Op::round:
        case Op::assign:
            return true;
        default:
            return false;
    }
}

}  // namespace

bool writes_bounded_integer(Nodes assignments, const Catalog& catalog) {
    return std::ranges::any_of(expressions::trees_of(assignments), [&](Nodes assignment) {
        const Node& target = assignment.front();
        const auto end = target.offset + target.width * Field{.type = target.stored}.size();
        return is_integer(target.stored) &&
               std::ranges::any_of(catalog.rules(target.component).fields, [&](const Rule& rule) {
                   return rule.is_bounded() && rule.field.offset < end &&
                          target.offset < rule.field.offset + rule.field.size();
               });
    });
}

bool can_be_swept(Nodes assignments) {
    return std::ranges::all_of(expressions::trees_of(assignments), [](Nodes assignment) {
        return expressions::is_number(assignment.back().type) &&
               std::ranges::all_of(assignment, [&](const Node& node) {
                   return can_sweep(node, assignment.front());
               });
    });
}

}  // namespace ecsd::query
