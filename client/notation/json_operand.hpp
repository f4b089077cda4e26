#pragma once

#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "json/json_tape.hpp"

// JSON that has come through a shell. An error starts with `subject`.
namespace ecsd::cli {

Result<JsonTape> parse_json_operand(std::string_view text, std::string_view subject);

/// A struct or an array is written in JSON. Anything else needs no quotes.
Result<JsonTape> parse_field_operand(std::string_view text, const Field& field,
                                     std::string_view subject);

}  // namespace ecsd::cli
