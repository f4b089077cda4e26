#pragma once

#include <string_view>

#include <ecsd/result.hpp>

// Files that are given to `import` as what they are not. `start` is a file's first bytes.
namespace ecsd::cli {

/// Refuses JSON, a workbook and UTF-16, and says what to do with each.
Result<void> check_could_be_sheet(std::string_view start);

/// Refuses a sheet, a workbook and UTF-16 likewise.
Result<void> check_could_be_json(std::string_view start);

}  // namespace ecsd::cli
