#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/harness/timing.hpp"
#include "bench/workloads/grid.hpp"
#include "bench/workloads/ground.hpp"

namespace bench {

/// What a game would do in its own process in place of watches. A region follows each of the first
/// entities of a ground.
class GridRegions {
public:
    GridRegions(Ground ground, std::size_t regions);

    /// Moves everything, sorts it into cells, copies each region's rows, and finds who entered and
    /// left.
    Seconds tick();
    void check() const;

private:
    struct Region {
        std::vector<Grid::Row> rows;
        std::vector<std::uint32_t> entered;
        std::vector<std::uint32_t> left;
        std::size_t size_before = 0;
    };

    void refresh(Region& region, const Position& centre);

    Ground ground_;
    std::vector<Region> regions_;
    /// For each entity. All are 0 between regions.
    std::vector<std::uint8_t> was_inside_;
};

}  // namespace bench
