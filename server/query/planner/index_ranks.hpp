#pragma once

#include <optional>
#include <string_view>

#include "query/execution/values.hpp"
#include "world/indexes/ordered_index.hpp"

// From a test of a field to exactly the entries of its index that pass. Each gives nothing where
// the index cannot say.

namespace ecsd::query {

/// A `within` for the same test as comparing a number field with this. Floats are held as doubles.
std::optional<Node> as_interval(const Node& field, Comparison comparison, Exact bound);

std::optional<world::Ranks> ranks_within(const world::OrderedIndex& index, const Node& within);

std::optional<world::Ranks> ranks_compared(const world::OrderedIndex& index, Comparison comparison,
                                           Entity handle);
std::optional<world::Ranks> ranks_compared(const world::OrderedIndex& index, Comparison comparison,
                                           std::string_view text);

std::optional<world::Ranks> ranks_starting_with(const world::OrderedIndex& index,
                                                std::string_view prefix);

}  // namespace ecsd::query
