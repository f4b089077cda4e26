#pragma once

#include <cstddef>
#include <cstdint>

#include <ecsd/component.hpp>

#include "world/storage/elements.hpp"

namespace ecsd::world {

/// Whether two values of this type can be equal without having the same bytes.
bool holds_floats(const Field& type) noexcept;

/// The index of the oldest element that equals `wanted` field by field, or `elements.size()`.
/// `0.0` equals `-0.0`, as in a filter, and any NaN equals any other, since they all print alike.
std::uint32_t find_equal(const Elements& elements, const Field& type,
                         const std::byte* wanted) noexcept;

}  // namespace ecsd::world
