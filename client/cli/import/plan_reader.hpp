#pragma once

#include <span>

#include <ecsd/options.hpp>
#include <ecsd/result.hpp>

#include "cli/import/import_plan.hpp"
#include "cli/import/input_file.hpp"
#include "cli/terminal/progress.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// Reads and checks a whole file, and stops at its first fault. The plan points into `catalog`.
/// The file's values for the `omitted` components are passed over.
Result<ImportPlan> read_plan(InputFile& input, const Catalog& catalog, const ServerLimits& limits,
                             Progress& progress, std::span<const ComponentId> omitted = {});

}  // namespace ecsd::cli
