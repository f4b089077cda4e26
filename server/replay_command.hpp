#pragma once

#include "flags/options.hpp"

namespace ecsd {

/// It prints its results. An `invalid_argument` error is bad usage, and any other a refusal.
Result<ExitStatus> run_replay(const ReplayOptions& options);

}  // namespace ecsd
