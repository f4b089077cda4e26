#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "bench/workloads/workload.hpp"

namespace bench {

inline float squared_distance(const Position& a, const Position& b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

/// Square cells along x and z, from 0 to `side`. What lies outside is in the nearest cell.
class Grid {
public:
    struct Row {
        Position position;
        std::uint32_t index;
    };

    Grid(float side, float cell)
        : per_metre_(1 / cell), across_(static_cast<std::uint32_t>(std::ceil(side / cell))) {}

    /// A counting sort, which allocates nothing after the first time.
    void sort(std::span<const Position> positions) {
        cells_.resize(positions.size());
        rows_.resize(positions.size());
        starts_.assign(std::size_t{across_} * across_ + 1, 0);
        for (std::size_t i = 0; i < positions.size(); ++i) {
            cells_[i] = line_of(positions[i].z) * across_ + line_of(positions[i].x);
            ++starts_[cells_[i]];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (std::uint32_t i = 0; i < positions.size(); ++i) {
            rows_[--starts_[cells_[i]]] = {positions[i], i};
        }
    }

    /// The rows that are nearer than `radius`, until the next call.
    std::span<const Row> within(const Position& centre, float radius) {
        const auto first = line_of(centre.x - radius);
        const auto last = line_of(centre.x + radius);
        std::size_t count = 0;
        for (auto z = line_of(centre.z - radius); z <= line_of(centre.z + radius); ++z) {
            // Cells that are neighbours along x are neighbours in memory.
            const auto begin = starts_[z * across_ + first];
            const auto end = starts_[z * across_ + last + 1];
            found_.resize(std::max(found_.size(), count + (end - begin)));
            // A third of them pass, so a branch would be mispredicted.
            for (const Row& row : std::span(rows_).subspan(begin, end - begin)) {
                found_[count] = row;
                count += squared_distance(row.position, centre) < radius * radius ? 1 : 0;
            }
        }
        return std::span(found_).first(count);
    }

private:
    std::uint32_t line_of(float place) const {
        return static_cast<std::uint32_t>(
            std::clamp(place * per_metre_, 0.0F, static_cast<float>(across_ - 1)));
    }

    float per_metre_;
    std::uint32_t across_;
    std::vector<std::uint32_t> cells_;
    std::vector<std::uint32_t> starts_;
    std::vector<Row> rows_;
    std::vector<Row> found_;
};

}  // namespace bench
