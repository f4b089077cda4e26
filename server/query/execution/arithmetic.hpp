#pragma once

#include <cstddef>
#include <span>

#include "query/execution/values.hpp"

// The operators and functions that give numbers. Each uses up its operands.

namespace ecsd::query {

/// An operator, or a function that works on each number, of one operand or two.
Values operate(Op op, std::span<Values> operands, std::size_t count);

/// `vector`, `length`, `dot` or `normalize`.
Values geometry(Op op, std::span<Values> operands, std::size_t count);

/// `if`, for values of any type.
Values choose(std::span<Values> operands, std::size_t count);

}  // namespace ecsd::query
