#pragma once

#include "expressions/expression.hpp"

// The words of the typed tree, which every part of a query speaks.

namespace ecsd::query {

using expressions::Bits;
using expressions::Comparison;
using expressions::Expression;
using expressions::Int128;
using expressions::Node;
using expressions::Nodes;
using expressions::Op;
using expressions::Source;
using expressions::Type;

using ComponentList = SmallList<ComponentId, 8>;

}  // namespace ecsd::query
