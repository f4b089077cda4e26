#include "expressions/expression.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::expressions {

Comparison mirrored(Comparison comparison) {
    switch (comparison) {
        case Comparison::less:
            return Comparison::greater;
        case Comparison::less_equal:
            return Comparison::greater_equal;
        case Comparison::greater:
            return Comparison::less;
        case Comparison::greater_equal:
            return Comparison::less_equal;
        default:
            return comparison;
    }
}

void append(Expression& expression, Node node) {
    node.size = 1;
    for (unsigned operand = 0; operand < node.arity; ++operand) {
        node.size += expression[expression.size() - node.size].size;
    }
    expression.push_back(std::move(node));
}

SmallList<Nodes, 4> trees_of(Nodes nodes) {
    SmallList<Nodes, 4> trees;
    for (; !nodes.empty(); nodes = nodes.first(nodes.size() - nodes.back().size)) {
        trees.push_back(nodes.last(nodes.back().size));
    }
    std::ranges::reverse(trees);
    return trees;
}

Type type_of(FieldType stored) {
    switch (stored) {
        case FieldType::boolean:
            return Type::truth;
        case FieldType::float32:
            return Type::float32;
        case FieldType::float64:
            return Type::float64;
        case FieldType::handle:
            return Type::handle;
        default:
            return Type::integer;
    }
}

}  // namespace ecsd::expressions
