#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include <ecsd/result.hpp>

// Words that spreadsheets put in cells.
namespace ecsd::cli {

/// Without spaces at either end, including those that do not break.
std::string_view without_spaces(std::string_view cell);

/// `TRUE` or `FALSE` in another language.
std::optional<bool> foreign_boolean(std::string_view word);

/// `#REF!`, `#N/A`, `Err:502`, or the `####` of a column that is too narrow.
bool is_error_value(std::string_view cell);

/// `1.23457E+17`: how a spreadsheet shows a long number, even one that was meant as a text.
bool is_shortened_number(std::string_view cell);

/// `Total`, `Sum` and the like.
bool is_total_label(std::string_view cell);

/// `h:mm:ss`, which may have a fraction.
Result<std::chrono::microseconds> parse_clock_duration(std::string_view cell);

}  // namespace ecsd::cli
