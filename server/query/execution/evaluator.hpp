#pragma once

#include <cstdint>

#include "query/execution/batch.hpp"
#include "query/execution/values.hpp"

namespace ecsd::query {

/// Computes one tree for a batch, with a loop over the batch for each node. The caller pays the
/// tree's `cost_of`; the text and elements that it looks through are charged here.
Values evaluate(const Setting& setting, Nodes tree, const Batch& batch);

/// Writes a 0 or 1 for each row.
void mark(const Setting& setting, Nodes test, const Batch& batch, std::uint8_t* marks);

}  // namespace ecsd::query
