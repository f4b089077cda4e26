#pragma once

#include <CLI/CLI.hpp>

#include <ecsd/result.hpp>

#include "flags/options.hpp"

namespace ecsd {

/// `--follow`, and what goes with it. The flags for storage must have been added.
void add_replication(CLI::App& app, Options& options);

/// Once flags and variables have been read: works out `Options::credentials`.
Result<void> settle_leader(Options& options);

}  // namespace ecsd
