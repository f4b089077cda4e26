#pragma once

#include "entity_listing.hpp"
#include "output.hpp"

namespace ecsd::cli {

/// Prints a row for each entity and a column for each component if that fits the terminal, and
/// else a row for each component. A long listing becomes several tables.
void print_entity_tables(const EntityListing& listing, Output& output);

}  // namespace ecsd::cli
