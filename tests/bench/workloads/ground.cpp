#include "bench/workloads/ground.hpp"

#include <algorithm>
#include <cmath>

namespace bench {

Ground::Ground(std::size_t count, float square_metres_each)
    : bodies_(count),
      side_(std::sqrt(static_cast<float>(count) * square_metres_each)),
      grid_(side_, region_radius) {
    const float stretch = side_ / (100 * near_x);
    constexpr float speed = 0.5F / time_step;
    for (std::size_t index = 0; index < count; ++index) {
        const auto [at, way] = bodies_[index];
        put(index, {{at.x * stretch, 0, at.z * stretch}, {way.x * speed, 0, way.z * speed}});
    }
}

void Ground::step() {
    for (std::size_t index = 0; index < size(); ++index) {
        advance(bodies_.positions[index], bodies_.velocities[index]);
    }
    is_sorted_ = false;
}

void Ground::put(std::size_t index, const Body& body) {
    bodies_.positions[index] = body.position;
    bodies_.velocities[index] = body.velocity;
    is_sorted_ = false;
}

std::span<const Grid::Row> Ground::within(const Position& centre, float radius) {
    if (!is_sorted_) {
        grid_.sort(bodies_.positions);
        is_sorted_ = true;
    }
    return grid_.within(centre, radius);
}

bool Ground::are_all_within(std::vector<std::uint32_t> found, const Position& centre, float radius,
                            float slack) {
    std::ranges::sort(found);
    const auto is_near = [&](std::uint32_t index) {
        return std::sqrt(squared_distance(bodies_.positions.at(index), centre)) < radius + slack;
    };
    const auto is_found = [&](const Grid::Row& row) {
        return std::ranges::binary_search(found, row.index);
    };
    return std::ranges::adjacent_find(found) == found.end() &&
           std::ranges::all_of(found, is_near) &&
           std::ranges::all_of(within(centre, radius - slack), is_found);
}

bool Ground::are_nearest(Indexes found, float radius) {
    const auto stride = static_cast<std::uint32_t>(found.size() / 2000 + 1);
    for (std::uint32_t seeker = 0; seeker < found.size(); seeker += stride) {
        if (!is_nearest(found[seeker], seeker, radius)) {
            return false;
        }
    }
    return true;
}

bool Ground::is_nearest(std::uint32_t found, std::uint32_t seeker, float radius) {
    const Position& centre = bodies_.positions[seeker];
    const float gap =
        found != size() ? std::sqrt(squared_distance(bodies_.positions.at(found), centre)) : radius;
    const auto is_seeker = [&](const Grid::Row& row) { return row.index == seeker; };
    return found != seeker && gap < radius + rounding_slack &&
           (gap < rounding_slack ||
            std::ranges::all_of(within(centre, gap - rounding_slack), is_seeker));
}

}  // namespace bench
