#pragma once

#include <ecsd/result.hpp>

#include "cli/import/input_file.hpp"
#include "cli/import/plan_builder.hpp"
#include "cli/terminal/progress.hpp"

namespace ecsd::cli {

/// The `FileReader` for entities in JSON.
Result<void> read_json(InputFile& input, PlanBuilder& builder, Progress& progress);

}  // namespace ecsd::cli
