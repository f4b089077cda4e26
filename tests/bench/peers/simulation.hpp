#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "bench/harness/timing.hpp"
#include "bench/workloads/bodies.hpp"

namespace bench {

/// A world under test that computes beside its data. It starts empty.
class Simulation {
public:
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    virtual ~Simulation() = default;

    virtual std::string name() const = 0;

    /// Creates the entities with their values, and gets their handles. It comes first, once.
    virtual Seconds spawn() = 0;

    /// Applies `advance` to every entity. Only `check` tells whether it did.
    Seconds update() {
        ++unchecked_steps_;
        return step();
    }

    /// Collects the handle and the position of each entity whose x is below `near_x`, and checks
    /// them.
    virtual Seconds find_near() = 0;

    /// Reads the whole world, and throws if a value is wrong.
    virtual void check() = 0;

    std::size_t size() const { return bodies_.size(); }

protected:
    explicit Simulation(std::size_t entities) : bodies_(entities) {}

    virtual Seconds step() = 0;

    /// What it should hold. It catches up only here, so that it takes no cache between updates.
    const Bodies& expected() {
        for (; unchecked_steps_ > 0; --unchecked_steps_) {
            for (std::size_t i = 0; i < bodies_.size(); ++i) {
                advance(bodies_.positions[i], bodies_.velocities[i]);
            }
        }
        return bodies_;
    }

    /// Throws unless these indexes and positions are those of the near entities, in any order.
    void check_near(std::vector<std::pair<std::uint32_t, Position>> found) {
        std::ranges::sort(found, {}, [](const auto& entry) { return entry.first; });
        const auto& positions = expected().positions;
        decltype(found) near;
        for (std::uint32_t index = 0; index < positions.size(); ++index) {
            if (positions[index].x < near_x) {
                near.emplace_back(index, positions[index]);
            }
        }
        check_answer(found == near, name());
    }

private:
    Bodies bodies_;
    std::size_t unchecked_steps_ = 0;
};

}  // namespace bench
