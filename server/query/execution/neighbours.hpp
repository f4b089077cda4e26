#pragma once

#include "query/execution/batch.hpp"
#include "query/execution/values.hpp"

namespace ecsd::query {

/// A `nearest`, as handles. `candidates` is its node of that name, and `test` is about a candidate.
Values nearest(const Setting& setting, const Node& candidates, Nodes test, const Values& radii,
               const Batch& batch);

}  // namespace ecsd::query
