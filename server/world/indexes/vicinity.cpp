#include "world/indexes/vicinity.hpp"

#include <bit>

#include "base/failure.hpp"

namespace ecsd::world {
namespace {

/// A point reaches 27 cubes, so about one bit in twenty is set.
constexpr std::size_t bits_per_point = 512;

}  // namespace

Vicinity::Vicinity(std::span<const Coordinates> points, double radius)
    : radius_(radius),
      steps_per_unit_(1 / padded(radius)),
      shift_(std::countl_zero(std::uint64_t{points.size() * bits_per_point | 1})) {
    invariant(radius >= 0 && radius <= largest_radius, "a vicinity has a moderate radius");
    const double reach = padded(radius);
    cubes_.reserve((UINT64_MAX >> shift_) + 1);
    for (const auto& [x, y, z] : points) {
        for (auto i = step_at(x - reach); i <= step_at(x + reach); ++i) {
            for (auto j = step_at(y - reach); j <= step_at(y + reach); ++j) {
                for (auto k = step_at(z - reach); k <= step_at(z + reach); ++k) {
                    cubes_.set(bit_of(i, j, k));
                }
            }
        }
    }
}

}  // namespace ecsd::world
