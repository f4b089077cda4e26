#include "query/planner/needs.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::query {
namespace {

ComponentList each_once(ComponentList components) {
    std::ranges::sort(components);
    components.erase(std::ranges::unique(components).begin(), components.end());
    return components;
}

}  // namespace

ComponentList components_needed(Nodes values) {
    ComponentList needed;
    while (!values.empty()) {
        const Node& node = values.back();
        const bool is_test =
            node.type == Type::truth && node.op != Op::read && node.op != Op::assign;
        if ((node.op == Op::read && node.arity == 0 && node.reads_component()) ||
            node.op == Op::candidates) {
            needed.push_back(node.component);
        }
        if (node.op == Op::nearest) {
            values = values.first(values.size() - 1 - values[values.size() - 2].size);
            continue;
        }
        values = values.first(values.size() - (is_test || node.op == Op::choose ? node.size : 1));
    }
    return each_once(std::move(needed));
}

ComponentList components_written(Nodes assignments) {
    ComponentList written;
    for (const Nodes assignment : expressions::trees_of(assignments)) {
        if (assignment.back().op == Op::assign) {
            written.push_back(assignment.front().component);
        }
    }
    return each_once(std::move(written));
}

bool reads_only_own_components(Nodes nodes) {
    return std::ranges::none_of(nodes, [](const Node& node) {
        return node.looks_elsewhere() || (node.looks_at_entity() && !node.reads_component());
    });
}

std::uint64_t cost_of(Nodes nodes) {
    std::uint64_t cost = 0;
    for (const Node& node : nodes) {
        const bool is_free = node.op == Op::both || node.op == Op::either || node.op == Op::assign;
        cost += node.looks_elsewhere() ? far_look_cost : is_free ? 0 : node.width;
    }
    return cost;
}

}  // namespace ecsd::query
