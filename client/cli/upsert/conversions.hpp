#pragma once

#include <string_view>

#include <ecsd/result.hpp>

#include "cli/import/import_plan.hpp"
#include "types/field.hpp"

// What a spreadsheet does to a value that nobody edits, between opening a file and saving it.
namespace ecsd::cli {

/// Whether a number differs from `old` only by digits that a spreadsheet drops. False for any other
/// scalar.
bool looks_rounded(const Field& scalar, ValueBytes old, ValueBytes value);

/// Refuses a number that looks rounded.
Result<void> check_unrounded(const Field& scalar, ValueBytes old, ValueBytes value);

/// Refuses a text that is `old` respelt as a number, a date or a bool, or without its control
/// characters.
Result<void> check_unconverted(std::string_view old, std::string_view text);

}  // namespace ecsd::cli
