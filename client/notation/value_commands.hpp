#pragma once

#include <span>
#include <vector>

#include <ecsd/client.hpp>

#include "notation/value_operand.hpp"

namespace ecsd::cli {

/// Moves each value ahead of the edits of other components' elements, which has the same effect.
/// So one command has all the writes to a struct, and rules judge only what they add up to.
void gather_sets(std::vector<ValueOperand>& values);

/// Takes values off the front, up to the first that edits elements.
std::vector<Column> take_columns(std::span<const ValueOperand>& values);

/// Takes as many values off the front as make one command.
Promised<Applied> add_next(Batch& batch, const Target& target,
                           std::span<const ValueOperand>& values, IfUnable unable);

}  // namespace ecsd::cli
