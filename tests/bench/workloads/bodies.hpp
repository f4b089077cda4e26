#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "bench/workloads/workload.hpp"

namespace bench {

/// A power of two, so that products are exact, and every peer's sums have the same bits.
inline constexpr float time_step = 1.0F / 64;

/// One in a hundred of new `Bodies` has an `x` below this.
inline constexpr float near_x = 1;

/// Moving entities with random values, as a peer that does arithmetic should hold them.
struct Bodies {
    explicit Bodies(std::size_t count) : positions(count), velocities(count) {
        // NOLINTNEXTLINE(bugprone-random-generator-seed): runs are to be alike.
        std::mt19937 random(1);
        std::uniform_real_distribution<float> place(0, 100 * near_x);
        std::uniform_real_distribution<float> speed(-1, 1);
        for (std::size_t i = 0; i < count; ++i) {
            positions[i] = {place(random), place(random), place(random)};
            velocities[i] = {speed(random), speed(random), speed(random)};
        }
    }

    std::size_t size() const { return positions.size(); }
    Body operator[](std::size_t index) const { return {positions[index], velocities[index]}; }

    std::vector<Position> positions;
    std::vector<Velocity> velocities;
};

inline void advance(Position& position, const Velocity& velocity) {
    position.x += velocity.x * time_step;
    position.y += velocity.y * time_step;
    position.z += velocity.z * time_step;
}

}  // namespace bench
