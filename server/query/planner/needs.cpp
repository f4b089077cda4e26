#include "query/planner/needs.hpp"

#include <algorithm>

namespace ecsd::query {
namespace {

/// Keeps the list in ascending order.
void add_once(ComponentList& components, ComponentId component) {
    if (components.empty() || components.back() < component) {
        components.push_back(component);
    } else if (const auto* place = std::ranges::lower_bound(components, component);
               *place != component) {
        components.insert(place, component);
    }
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
            add_once(needed, node.component);
        }
        if (node.op == Op::nearest) {
            values = values.first(values.size() - 1 - values[values.size() - 2].size);
            continue;
        }
        values = values.first(values.size() - (is_test || node.op == Op::choose ? node.size : 1));
    }
    return needed;
}

ComponentList components_written(Nodes assignments) {
    ComponentList written;
    for (const Nodes assignment : expressions::trees_of(assignments)) {
        if (assignment.back().op == Op::assign) {
            add_once(written, assignment.front().component);
        }
    }
    return written;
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
