#pragma once

#include <cstddef>
#include <span>

#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "commands/limits.hpp"
#include "records/scratch.hpp"
#include "world/budget.hpp"
#include "world/values.hpp"

// Checks on the columns of text, collections and documents.

namespace ecsd::commands {

/// For values that passed `check_extents`: checks what they hold, and gives them as they are to be
/// stored. What a document grows to is charged to `bytes`.
Result<world::Values> normalise_variable(const Component& component, world::Values values,
                                         std::span<const Entity> planned, records::Scratch& scratch,
                                         const Limits& limits, world::Budget& bytes);

}  // namespace ecsd::commands
