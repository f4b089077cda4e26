#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <ecsd/component.hpp>

namespace ecsd::query {

/// The values from one bound to the other, in the bytes of their own type, or all the rest.
struct Interval {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    bool outside = false;
};

/// Sets each mark to whether its number passes. The numbers are `stride` bytes apart.
void sweep_interval(FieldType type, const Interval& interval, const std::byte* first,
                    std::size_t stride, std::span<std::uint8_t> marks) noexcept;

}  // namespace ecsd::query
