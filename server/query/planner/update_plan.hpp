#pragma once

#include "query/vocabulary.hpp"
#include "types/catalog.hpp"

namespace ecsd::query {

/// Whether assignments can run in place as a `StructSweep`, which is many times quicker than a
/// `DraftedUpdate`. They can if they are plain arithmetic on the entity's own structs, since then
/// no value is absent, and each number of a vector can be computed apart from the others.
bool can_be_swept(Nodes assignments);

/// For assignments that `can_be_swept`.
bool writes_bounded_integer(Nodes assignments, const Catalog& catalog);

}  // namespace ecsd::query
