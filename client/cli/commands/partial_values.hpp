#pragma once

#include <cstdint>
#include <span>
#include <vector>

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

/// A command of a batch which expects that an omitted field is zero.
struct FieldGuard {
    std::uint32_t command = 0;
    const ValueOperand* operand = nullptr;
    Field leaf;
};

/// Has `batch` expect that the values wipe nothing in any match of the filter.
Result<std::vector<FieldGuard>> guard_matches(std::span<const ValueOperand> values, Batch& batch,
                                              const Filter& filter);

/// Says what would have been wiped, if one of the guards caused the error.
Error refusal_of(std::span<const FieldGuard> guards, const Error& error);

}  // namespace ecsd::cli
