#pragma once

#include <ecsd/result.hpp>

#include "arguments.hpp"
#include "output.hpp"

namespace ecsd::cli {

/// `get --flatc ENTITY DOCUMENT`.
Result<void> run_get_for_flatc(const Arguments& arguments, Output& output);

}  // namespace ecsd::cli
