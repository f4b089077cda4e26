#pragma once

#include <cstddef>

#include "entity_listing.hpp"
#include "output.hpp"

namespace ecsd::cli {

/// Prints a row for each entity and a column for each component if that fits the terminal, and
/// else a row for each component. A long listing becomes several tables. `cell_bytes` is the
/// room for one value, as `value_cell` takes it.
void print_entity_tables(const EntityListing& listing, std::size_t cell_bytes, Output& output);

}  // namespace ecsd::cli
