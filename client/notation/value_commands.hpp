#pragma once

#include <span>
#include <vector>

#include <ecsd/client.hpp>

#include "notation/value_operand.hpp"

namespace ecsd::cli {

/// Takes values off the front, up to the first that edits elements.
std::vector<Column> take_columns(std::span<const ValueOperand>& values);

/// Takes as many values off the front as make one command.
Promised<Applied> add_next(Batch& batch, const Target& target,
                           std::span<const ValueOperand>& values, IfUnable unable);

}  // namespace ecsd::cli
