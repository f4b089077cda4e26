#pragma once

#include <ecsd/batch.hpp>

#include "cli/upsert/upsert.hpp"

namespace ecsd::cli {

/// Adds the changes to a request, after expectations of what they rely on. That is which entity a
/// name or key means, and any part of a value that is written but was not given. Nothing else is
/// expected, so that a world may change in every other way meanwhile.
Result<void> add_changes(Batch& batch, Upsert& upsert);

}  // namespace ecsd::cli
