#pragma once

#include <array>
#include <cstdint>

#include "expression.hpp"
#include "world.hpp"

namespace ecsd::world {

/// A 0 or 1 for each row of a run.
using RowMarks = std::array<std::uint8_t, chunk_rows>;

/// Marks the rows for which a condition holds, in one sweep over the run for each comparison.
void evaluate(const World& world, const Condition& condition, const Run& run, RowMarks& marks);

}  // namespace ecsd::world
