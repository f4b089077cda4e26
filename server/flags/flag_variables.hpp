#pragma once

#include <vector>

#include <CLI/CLI.hpp>

#include <ecsd/result.hpp>

namespace ecsd {

/// Gives each flag `--a-b` the value of the environment's ECSD_A_B, unless the command line, which
/// has been parsed, has that flag or one that excludes it. An empty variable counts as unset.
///
/// CLI11's own `envname` lets a variable conflict with a flag, and does not name it in errors.
Result<void> apply_variables(const std::vector<CLI::Option*>& flags);

}  // namespace ecsd
