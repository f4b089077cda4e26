#pragma once

#include <ecsd/result.hpp>

#include "commands/restore/past_family.hpp"
#include "replay/recording.hpp"

namespace ecsd::replay {

/// All that a restore needs from the past: an entity and its dependents as they were at a moment,
/// with their values in the schema of the recording's end, and what has become of each.
Result<commands::PastFamily> read_family(const Recording& recording,
                                         const commands::FamilyQuestion& question);

}  // namespace ecsd::replay
