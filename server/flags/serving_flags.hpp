#pragma once

#include "flags/flag_types.hpp"
#include "flags/options.hpp"

namespace ecsd {

/// Where a live world is kept, and for how long.
void add_storage(CLI::App& app, Options& options);

/// What a live server and a replayed one both take.
void add_serving(CLI::App& app, Options& options, const char* usual_address);

}  // namespace ecsd
