#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cli/import/plan_builder.hpp"
#include "cli/sheet/sheet_options.hpp"

// Files, read in process against one catalog. Each function gives a line for each entity, or the
// error after `refused: `.
namespace ecsd::test {

struct Reading {
    cli::SheetOptions sheet{};
    cli::PlanOptions plan{};
    /// The text arrives in blocks of this size.
    std::size_t block_bytes = 4096;
};

const Catalog& sheet_catalog();

std::string from_sheet(std::string_view text, Reading reading = {});
std::string from_json(std::string_view text, const cli::PlanOptions& options = {});

}  // namespace ecsd::test
