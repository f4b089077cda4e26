#pragma once

#include <array>
#include <cstdint>

#include "expressions/expression.hpp"
#include "world/budget.hpp"
#include "world/world.hpp"

namespace ecsd::world {

/// A 0 or 1 for each row of a run.
using RowMarks = std::array<std::uint8_t, chunk_rows>;

/// How many tests a condition is made of.
std::uint64_t size_of(const Condition& condition);

/// Marks the rows for which a condition holds, in one sweep over the run for each comparison. The
/// elements and text that it looks through are charged to `work`.
void evaluate(const World& world, const Condition& condition, const Run& run, Budget& work,
              RowMarks& marks);

}  // namespace ecsd::world
