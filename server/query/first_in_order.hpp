#pragma once

#include <cstdint>
#include <vector>

#include "query/search.hpp"

namespace ecsd::query {

/// A search's matches in an order, from `offset` and before `end`. Where the first key is an
/// indexed field, or a distance, it looks only at the entities that the index puts first.
std::vector<Entity> first_in_order(Search& search, Nodes terms, std::uint64_t offset,
                                   std::uint64_t end);

}  // namespace ecsd::query
