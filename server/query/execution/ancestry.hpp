#pragma once

#include "query/execution/batch.hpp"
#include "query/execution/values.hpp"

namespace ecsd::query {

/// An `under`: whether following its field from each entity leads to that row's root. It remembers
/// the entities that it has passed, so a chain of any depth is walked once for each root.
Values under(const Setting& setting, const Node& node, const Values& roots, const Batch& batch);

}  // namespace ecsd::query
