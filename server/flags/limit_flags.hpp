#pragma once

#include <chrono>

#include "flags/flag_types.hpp"
#include "flags/options.hpp"

namespace ecsd {

void add_time(CLI::App& app, const char* flag, std::chrono::microseconds& limit, const char* help);

/// The limits of a server, live or replayed. docs/reference/limits.md explains each.
void add_limits(CLI::App& app, Options& options);

}  // namespace ecsd
