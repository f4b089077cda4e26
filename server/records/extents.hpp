#pragma once

#include <cstddef>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "world/values.hpp"

namespace ecsd::records {

/// For text, collections and documents, in a request or a record: whether the offsets and
/// capacities fit `count` entities, and each entity's bytes are whole elements. The errors do not
/// name the column.
Result<void> check_extents(const Component& component, const world::Values& values,
                           std::size_t count);

}  // namespace ecsd::records
