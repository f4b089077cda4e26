#pragma once

#include <vector>

#include <ecsd/component.hpp>

#include "json/json_tape.hpp"

namespace ecsd::cli {

/// What JSON says and leaves out of a struct. Each part is named by its path, such as `min.x` or
/// `percent[2]`, and has its offset in the whole, as from `follow_path`.
struct Omissions {
    /// The largest parts that are written out, or reset with `{}`.
    std::vector<Field> given;
    /// The numbers and handles that are neither, one by one.
    std::vector<Field> omitted;
};

/// `json` is a value of `field` that a `ValueReader` has accepted.
Omissions find_omissions(JsonValue json, const Field& field);

}  // namespace ecsd::cli
