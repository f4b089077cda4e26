#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

namespace ecsd {

/// A field or component of a new schema, with its `was` if it has one.
struct NameAndWas {
    std::string_view name;
    std::string_view was;
};

/// For each of `after`, the place in `before` of what it continues, or nothing if it is new.
///
/// A `was` applies only until its rename has happened, so that a second run changes nothing. Where
/// the names cannot tell whether it has, as in a swap, it is refused.
Result<std::vector<std::optional<std::size_t>>> match_renamed(
    std::span<const std::string_view> before, std::span<const NameAndWas> after);

}  // namespace ecsd
