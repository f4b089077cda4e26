#pragma once

#include <ecsd/result.hpp>

#include "cli/import/plan_builder.hpp"
#include "cli/sheet/sheet_options.hpp"
#include "json/json_parser.hpp"

namespace ecsd::cli {

/// Gives the rows of a CSV file to the builder, in the memory of the largest, and stops at the
/// first fault. The error names its row and column. docs/reference/csv.md has the rules.
Result<void> read_sheet(const JsonRecords::Source& source, const SheetOptions& options,
                        PlanBuilder& builder);

/// The same, for `read_plan`.
FileReader sheet_reader(const SheetOptions& options);

}  // namespace ecsd::cli
