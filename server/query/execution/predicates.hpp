#pragma once

#include <span>

#include "query/execution/batch.hpp"
#include "query/execution/values.hpp"

namespace ecsd::query {

/// Text is compared or hashed at about this rate.
inline constexpr std::size_t text_bytes_per_step = 8;

/// A `compare`, `one_of` or `starts_with`, or logic, as marks. It uses up its operands.
Values predicate(const Node& node, std::span<Values> operands, const Batch& batch,
                 world::Budget& work);

}  // namespace ecsd::query
