#pragma once

#include "flags/flag_types.hpp"
#include "flags/options.hpp"

namespace ecsd {

/// The limits of a server, live or replayed. docs/reference/limits.md explains each.
void add_limits(CLI::App& app, Options& options);

}  // namespace ecsd
