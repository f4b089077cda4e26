#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "expressions/expression.hpp"

namespace ecsd::world {

/// Sets each mark to whether its number passes. The numbers are `stride` bytes apart.
void sweep_interval(FieldType type, const Interval& interval, const std::byte* first,
                    std::size_t stride, std::span<std::uint8_t> marks) noexcept;

}  // namespace ecsd::world
