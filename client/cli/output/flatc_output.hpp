#pragma once

#include <ecsd/result.hpp>

#include "cli/flags/arguments.hpp"
#include "cli/terminal/output.hpp"

namespace ecsd::cli {

/// `get --flatc ENTITY DOCUMENT`.
Result<void> run_get_for_flatc(const Arguments& arguments, Output& output);

}  // namespace ecsd::cli
