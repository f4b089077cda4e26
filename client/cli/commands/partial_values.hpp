#pragma once

#include <span>

#include <ecsd/client.hpp>

#include "notation/value_operand.hpp"

// A struct in JSON is written whole, so what it omits becomes zero. These refuse a command in which
// that would wipe a field, and say how to keep the field or to zero it on purpose.
namespace ecsd::cli {

/// Refuses a value that wipes what an earlier one of the same command gave.
Result<void> check_order_of_values(std::span<const ValueOperand> values);

/// What `guard_omitted_fields` must be shown of the entity. It is empty if no value omits a field.
Selection selection_for_guard(std::span<const ValueOperand> values);

/// Refuses a value that wipes what the entity holds, as `stored` shows it. Otherwise it has `batch`
/// expect that this is still so.
Result<void> guard_omitted_fields(std::span<const ValueOperand> values, const Chunk& stored,
                                  Batch& batch, const Target& target);

}  // namespace ecsd::cli
