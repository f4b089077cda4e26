#pragma once

#include <CLI/CLI.hpp>

#include <ecsd/result.hpp>

#include "flags/options.hpp"

namespace ecsd {

/// `--cluster`, and what goes with it. The flags for storage, replicas and etcd must have been
/// added.
void add_cluster(CLI::App& app, Options& options);

/// Once flags and variables have been read: refuses what a member cannot work with.
Result<void> settle_cluster(const CLI::App& app, const Options& options);

}  // namespace ecsd
