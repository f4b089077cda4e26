#pragma once

#include <ecsd/result.hpp>

#include "cli/terminal/output.hpp"
#include "notation/entity_listing.hpp"

namespace ecsd::cli {

/// For one entity and its dependents, with all of their components. Each gets one line, below the
/// entity that would take it along.
Result<void> print_tree(const EntityListing& listing, Output& output);

}  // namespace ecsd::cli
