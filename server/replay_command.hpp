#pragma once

#include "options.hpp"

// Both print their results. An `invalid_argument` error is bad usage, and any other a refusal.

namespace ecsd {

Result<ExitStatus> run_replay(const ReplayOptions& options);
Result<ExitStatus> run_repair(const RepairOptions& options);

}  // namespace ecsd
