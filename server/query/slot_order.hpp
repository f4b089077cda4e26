#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <ecsd/entity.hpp>

#include "world/world.hpp"

// Rows lie by archetype, so their order shows components that a reader did not ask for. The order
// of slots shows nothing that handles do not.
namespace ecsd::query {

/// They must be live, and differ.
void sort_by_slot(std::vector<Entity>& entities);

/// Takes runs of rows, and gives their rows back in the order of their slots.
class SlotOrder {
public:
    /// No row may come twice.
    void add(const world::Run& run);

    /// Stops when `visit` returns false.
    void for_each_run(const world::World& world,
                      const std::function<bool(const world::Run&)>& visit);

private:
    /// Rows that follow each other, and whose slots do.
    struct Stretch {
        std::uint32_t slot = 0;
        std::uint32_t count = 0;

        bool operator==(const Stretch&) const = default;
    };

    std::vector<Stretch> stretches_;
};

}  // namespace ecsd::query
