#pragma once

#include <optional>

#include <ecsd/entity.hpp>

#include "query/execution/exact_results.hpp"
#include "query/vocabulary.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::query {

/// Updates one entity, a number at a time. To prepare a sweep or a draft would take longer.
///
/// The assignments must pass `can_be_swept`, and the entity must be live and have their
/// `components_needed`. Returns the first result that was cut, if there was one.
std::optional<CutResult> update_row(world::Transaction& transaction, Nodes assignments,
                                    Entity entity);

}  // namespace ecsd::query
