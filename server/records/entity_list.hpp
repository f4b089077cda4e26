#pragma once

#include <span>
#include <vector>

#include <ecsd/entity.hpp>

#include "records/bytes.hpp"

namespace ecsd::records {

/// Stores handles as runs of consecutive slots with one generation or, where that would be no
/// shorter, as they are.
void write_entities(ByteWriter& out, std::span<const Entity> entities);

/// Replaces the contents of `entities`.
void read_entities(ByteReader& in, std::vector<Entity>& entities);

}  // namespace ecsd::records
