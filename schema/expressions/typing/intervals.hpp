#pragma once

#include <limits>

#include "expressions/expression.hpp"

namespace ecsd::expressions {

/// Holds every value of every field exactly.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

/// Gives a `within` the values of its stored type that stand in `comparison` to a constant. No
/// rounding can change an answer: for an `int`, `< 9.5` becomes `<= 9`.
void set_interval(Node& within, Comparison comparison, Exact constant);

}  // namespace ecsd::expressions
