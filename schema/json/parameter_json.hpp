#pragma once

#include <span>
#include <string>
#include <string_view>

#include <ecsd/parameter.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// Reads each `NAME=VALUE` as a person typed it. The server takes a value as it is where text or an
/// entity is expected, and otherwise as JSON.
Result<Parameters> read_parameters(std::span<const std::string> typed);

/// An object such as `{"dt":0.016,"who":"12v3"}`.
std::string parameters_json(std::span<const Parameter> parameters);

}  // namespace ecsd
