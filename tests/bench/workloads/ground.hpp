#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bench/workloads/bodies.hpp"
#include "bench/workloads/grid.hpp"

namespace bench {

/// In metres, as all lengths on a `Ground` are.
inline constexpr float region_radius = 100;

/// Entities that are spread evenly over a flat square, along x and z. A step takes each of them up
/// to half a metre along each axis. It knows the right answers to questions about places.
class Ground {
public:
    static constexpr float rounding_slack = 0.01F;

    /// By default there are 1,000,000 entities on a square of 20 km.
    explicit Ground(std::size_t count, float square_metres_each = 400);

    std::size_t size() const { return bodies_.size(); }
    float side() const { return side_; }
    const Bodies& bodies() const { return bodies_; }
    const Position& operator[](std::size_t index) const { return bodies_.positions[index]; }

    void step();
    void put(std::size_t index, const Body& body);

    std::span<const Grid::Row> within(const Position& centre, float radius);

    /// Whether `found` has each entity within the radius, once, and no other. Those that are within
    /// `slack` of the edge may fall on either side.
    bool are_all_within(std::vector<std::uint32_t> found, const Position& centre, float radius,
                        float slack = rounding_slack);
    /// Whether `found[i]` is the entity that is nearest to entity `i`, or `size()` if none is
    /// within the radius. In a crowd that is slow to tell, so it tests 2,000 of them.
    bool are_nearest(Indexes found, float radius);

private:
    bool is_nearest(std::uint32_t found, std::uint32_t seeker, float radius);

    Bodies bodies_;
    float side_;
    Grid grid_;
    bool is_sorted_ = false;
};

}  // namespace bench
