#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <ecsd/bit_set.hpp>

#include "world/indexes/point_tree.hpp"

namespace ecsd::world {

/// The places that may be within a radius of some points. It rules out most others with one bit:
/// space is cut into cubes as wide as the radius, and those that a point reaches are hashed into a
/// set. It takes up to 128 bytes for each point.
class Vicinity {
public:
    /// Up to this radius, no step of it can overflow.
    static constexpr double largest_radius = 1e30;

    Vicinity(std::span<const Coordinates> points, double radius);

    /// If so, `distance` in an expression puts no point within that radius of the place.
    bool rules_out(const Coordinates& place, double radius) const noexcept {
        return radius <= radius_ &&
               !cubes_.test(bit_of(step_at(place[0]), step_at(place[1]), step_at(place[2])));
    }

private:
    /// It never falls as `at` rises.
    std::int64_t step_at(double at) const noexcept {
        // Positive, so that the cast rounds down. In this order, NaN counts as the lowest.
        constexpr double middle = 1e12;
        const double steps = at * steps_per_unit_ + middle;
        return static_cast<std::int64_t>(steps > 0 ? (steps < 2 * middle ? steps : 2 * middle) : 0);
    }

    std::size_t bit_of(std::uint64_t x, std::uint64_t y, std::uint64_t z) const noexcept {
        return (x * 0x9E3779B97F4A7C15 + y * 0xC2B2AE3D27D4EB4F + z * 0xD6E8FEB86659FD93) >> shift_;
    }

    double radius_;
    double steps_per_unit_;
    unsigned shift_;
    BitSet cubes_;
};

}  // namespace ecsd::world
