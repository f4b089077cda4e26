#pragma once

#include "expressions/expression.hpp"
#include "types/field.hpp"

namespace ecsd::expressions {

/// Gives a `within` the values of its stored type that stand in `comparison` to a constant. No
/// rounding can change an answer: for an `int`, `< 9.5` becomes `<= 9`.
void set_interval(Node& within, Comparison comparison, Exact constant);

}  // namespace ecsd::expressions
