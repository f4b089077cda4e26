#pragma once

#include <cstddef>
#include <span>

#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "commands/actions/scratch.hpp"
#include "commands/limits.hpp"
#include "world/budget.hpp"
#include "world/values.hpp"

// Checks on the columns of text, collections and documents.

namespace ecsd::commands {

/// Whether the offsets and capacities fit `count` entities, and each entity's bytes are whole
/// elements. Stored operations must pass this too. The errors do not name the column.
Result<void> check_extents(const Component& component, const world::Values& values,
                           std::size_t count);

/// For values that passed: checks what they hold, and gives them as they are to be stored. What a
/// document grows to is charged to `bytes`.
Result<world::Values> normalise_variable(const Component& component, world::Values values,
                                         std::span<const Entity> planned, Scratch& scratch,
                                         const Limits& limits, world::Budget& bytes);

}  // namespace ecsd::commands
