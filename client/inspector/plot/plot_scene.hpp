#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <ecsd/chunk.hpp>

#include "base/raw_bytes.hpp"
#include "inspector/plot/plot_axis.hpp"
#include "json/json_object.hpp"

namespace ecsd::inspector {

/// The arrays that web/plot/scene.js reads.
class Scene {
public:
    /// The columns are x, y, and then each kind of trail. The first that a dot has is its series.
    void add_dots(const Chunk& chunk, const Plane& plane) {
        const auto trails = std::span(chunk.columns).subspan(2);
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            const auto x = chunk.columns[0][row];
            const auto y = chunk.columns[1][row];
            if (x.empty() || y.empty()) {
                continue;
            }
            const auto trail =
                std::ranges::find_if(trails, [&](const RawColumn& one) { return one.has(row); });
            dots_.push_back({plane.x.read(x), plane.y.read(y)});
            dot_owners_.push_back(
                {chunk.entities[row], static_cast<std::uint32_t>(trail - trails.begin()), 1});
        }
    }

    /// The columns are x and y.
    void add_centre(const Chunk& chunk, const Plane& plane) {
        if (!chunk.entities.empty() && !chunk.columns[0][0].empty() &&
            !chunk.columns[1][0].empty()) {
            centres_.push_back(
                {plane.x.read(chunk.columns[0][0]), plane.y.read(chunk.columns[1][0])});
        }
    }

    void add_trails(const Chunk& chunk, const Plane& plane, std::uint32_t series) {
        const std::size_t stride = plane.x.component->element.size();
        const RawColumn& column = chunk.columns[0];
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            const auto bytes = column[row];
            const auto length = static_cast<std::uint32_t>(bytes.size() / stride);
            for (std::size_t i = 0; i < length; ++i) {
                const auto element = bytes.subspan(i * stride, stride);
                points_.push_back({plane.x.read(element), plane.y.read(element)});
            }
            trail_owners_.push_back({chunk.entities[row], series, length});
            is_cut_ = is_cut_ || (!column.sizes.empty() && column.sizes[row] > length);
        }
    }

    /// A line of JSON, padded to eight bytes, and then the arrays.
    std::string encode(JsonObject header) const {
        std::string bytes = header.number("dots", dots_.size())
                                .number("trails", trail_owners_.size())
                                .number("points", points_.size())
                                .number("centres", centres_.size())
                                .boolean("cut", is_cut_)
                                .finish();
        bytes.append(7 - bytes.size() % 8, ' ');
        bytes += '\n';
        bytes += as_text(std::as_bytes(std::span(dots_)));
        bytes += as_text(std::as_bytes(std::span(points_)));
        bytes += as_text(std::as_bytes(std::span(dot_owners_)));
        bytes += as_text(std::as_bytes(std::span(trail_owners_)));
        bytes += as_text(std::as_bytes(std::span(centres_)));
        return bytes;
    }

private:
    struct Owner {
        Entity entity;
        std::uint32_t series;
        std::uint32_t points;
    };

    std::vector<std::array<double, 2>> dots_;
    std::vector<std::array<double, 2>> points_;
    std::vector<std::array<double, 2>> centres_;
    std::vector<Owner> dot_owners_;
    std::vector<Owner> trail_owners_;
    bool is_cut_ = false;
};

}  // namespace ecsd::inspector
