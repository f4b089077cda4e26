#pragma once

#include "cli/terminal/output.hpp"
#include "cli/upsert/upsert.hpp"

namespace ecsd::cli {

void print_differences(const Upsert& upsert, Output& output);

void print_upsert_counts(const UpsertCounts& counts, bool is_dry_run, Output& output);

}  // namespace ecsd::cli
