#pragma once

#include <string>
#include <vector>

#include <ecsd/component.hpp>

#include "json/json_tape.hpp"

namespace ecsd {

/// The parts of a struct that JSON gives, such as `hp` and `min.x`, as `follow_path` takes them, in
/// the order of their offsets. A part that is given whole is one path, so all of the struct is the
/// empty path. A `ValueReader` must have accepted the JSON.
std::vector<std::string> given_paths(JsonValue json, const StructType& type);

}  // namespace ecsd
