#pragma once

#include <cstddef>

#include <ecsd/flat_hash_set.hpp>

#include "cli/terminal/output.hpp"
#include "notation/entity_listing.hpp"

namespace ecsd::cli {

/// Prints a row for each entity and a column for each component if that fits the terminal, and
/// else a row for each component. A long listing becomes several tables. `cell_bytes` and
/// `stale` are as `value_cell` takes them.
void print_entity_tables(const EntityListing& listing, std::size_t cell_bytes,
                         const FlatHashSet<Entity>& stale, Output& output);

}  // namespace ecsd::cli
