#pragma once

#include <cstdint>

#include "query/execution/batch.hpp"
#include "query/execution/values.hpp"

// The nodes that look at entities. A component that the world does not define is absent everywhere.

namespace ecsd::query {

/// A `read`, `within` or `has` of a batch's own entities or elements.
Values look(const Setting& setting, const Node& node, const Batch& batch);

/// The same for a `within`, straight into marks.
void mark_within(const Setting& setting, const Node& node, const Batch& batch, std::uint8_t* marks);

/// The entities that handles refer to, as a batch that keeps its slots in `room`.
Batch follow(const world::World& world, const Values& handles, const Batch& batch, Slots& room);

}  // namespace ecsd::query
