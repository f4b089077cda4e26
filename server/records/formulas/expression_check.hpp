#pragma once

#include "query/vocabulary.hpp"
#include "types/catalog.hpp"

// Whether trees that were read from a record can be computed in a world with this catalog.

namespace ecsd::records {

/// One test, or nothing.
bool is_sound_condition(query::Nodes nodes, const Catalog& catalog);

/// At least one assignment.
bool are_sound_assignments(query::Nodes nodes, const Catalog& catalog);

}  // namespace ecsd::records
