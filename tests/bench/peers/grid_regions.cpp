#include "bench/peers/grid_regions.hpp"

#include <utility>

namespace bench {

GridRegions::GridRegions(Ground ground, std::size_t regions)
    : ground_(std::move(ground)), regions_(regions), was_inside_(ground_.size()) {}

Seconds GridRegions::tick() {
    return time_of([&] {
        ground_.step();
        for (std::size_t index = 0; index < regions_.size(); ++index) {
            refresh(regions_[index], ground_[index]);
        }
    });
}

void GridRegions::refresh(Region& region, const Position& centre) {
    const auto rows = ground_.within(centre, region_radius);
    // A store through a member's pointer to bytes would make the compiler load that pointer again.
    std::uint8_t* const was_inside = was_inside_.data();
    region.entered.clear();
    region.left.clear();
    for (const Grid::Row& row : region.rows) {
        was_inside[row.index] = 1;
    }
    for (const Grid::Row& row : rows) {
        if (std::exchange(was_inside[row.index], 0) == 0) {
            region.entered.push_back(row.index);
        }
    }
    for (const Grid::Row& row : region.rows) {
        if (std::exchange(was_inside[row.index], 0) != 0) {
            region.left.push_back(row.index);
        }
    }
    region.size_before = region.rows.size();
    region.rows.assign(rows.begin(), rows.end());
}

// The same grid checks ecsd's regions, and so its rows are checked by those.
void GridRegions::check() const {
    for (const Region& region : regions_) {
        check_answer(!region.rows.empty() && region.size_before + region.entered.size() ==
                                                 region.rows.size() + region.left.size(),
                     "the grid");
    }
}

}  // namespace bench
