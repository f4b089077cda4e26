#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory_resource>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/protocol_limits.hpp"

// How a `PointTree` is built. No answer depends on how well it is: each box is measured from the
// points that ended up in it.

namespace ecsd::world {

template <class T>
struct Point {
    std::array<T, max_axes> at;
    std::uint32_t slot;

    /// So that a vector of them is not filled with zeros first.
    Point() noexcept {}  // NOLINT(modernize-use-equals-default)
};

/// A box around some points that lie end to end.
template <class T>
struct PointNode {
    std::array<T, max_axes> low;
    std::array<T, max_axes> high;
    std::uint32_t least_slot;
    std::uint32_t begin;
    std::uint32_t end;
    /// The place of its second half, or 0 in a leaf. The first half follows it.
    std::uint32_t second;
};

/// Puts points in an order in which neighbours lie together, and writes the nodes.
///
/// A pass lays a grid over some points, with its cells in Z-order, and sorts them by counting. The
/// grid is then halved again and again into nodes. A cell that is still too full gets a grid of its
/// own, so a million points that are spread evenly take two passes, and a crowd takes one more.
template <class T>
class PointLayout {
public:
    static constexpr std::uint32_t leaf_points = 32;

    PointLayout(std::span<Point<T>> points, std::pmr::vector<PointNode<T>>& nodes)
        : points_(points),
          nodes_(nodes),
          spare_(points.size(), nodes.get_allocator()),
          cells_(points.size(), nodes.get_allocator()) {
        nodes.reserve(points.size() / 8 + 1);
        add(0, static_cast<std::uint32_t>(points.size()), 0);
    }

private:
    using Node = PointNode<T>;

    static constexpr std::uint32_t points_per_cell = 8;
    /// Writing to more cells than this at once misses the cache.
    static constexpr unsigned most_grid_bits = 10;
    /// Points that so many grids have not parted are split at their median, which is slower but
    /// always halves them.
    static constexpr unsigned most_passes = 8;

    /// Finds a point's cell along one axis, as its share of the cell's number.
    struct Ruler {
        double start = 0;
        double scale = 0;
        std::vector<std::uint16_t> shares{0};

        std::uint16_t share_of(T place) const noexcept {
            const auto last = static_cast<double>(shares.size() - 1);
            const double steps = (halved(place) - start) * scale;
            return shares[static_cast<std::uint32_t>(steps < last ? steps : last)];
        }
    };

    /// Finite, and so is the difference of any two.
    static double halved(T place) noexcept {
        constexpr T most = std::numeric_limits<T>::max();
        return double{std::min(std::max(place, -most), most)} / 2;
    }

    static std::array<double, max_axes> extents_of(const Node& box) noexcept {
        std::array<double, max_axes> extents{};
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            extents[axis] = halved(box.high[axis]) - halved(box.low[axis]);
        }
        return extents;
    }

    std::span<Point<T>> points_of(const Node& node) const noexcept {
        return points_.subspan(node.begin, node.end - node.begin);
    }

    Node measure(std::uint32_t begin, std::uint32_t end) const noexcept {
        Node node{points_[begin].at, points_[begin].at, UINT32_MAX, begin, end, 0};
        for (const Point<T>& point : points_of(node)) {
#pragma GCC unroll 3
            for (std::size_t axis = 0; axis < max_axes; ++axis) {
                node.low[axis] = std::min(node.low[axis], point.at[axis]);
                node.high[axis] = std::max(node.high[axis], point.at[axis]);
            }
            node.least_slot = std::min(node.least_slot, point.slot);
        }
        return node;
    }

    /// Adds a node above the two that the functions add.
    template <class First, class Second>
    void add_pair(First add_first, Second add_second) {
        const auto place = nodes_.size();
        nodes_.emplace_back();
        add_first();
        const auto second = static_cast<std::uint32_t>(nodes_.size());
        add_second();
        Node node = nodes_[place + 1];
        const Node& other = nodes_[second];
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            node.low[axis] = std::min(node.low[axis], other.low[axis]);
            node.high[axis] = std::max(node.high[axis], other.high[axis]);
        }
        node.least_slot = std::min(node.least_slot, other.least_slot);
        node.end = other.end;
        node.second = second;
        nodes_[place] = node;
    }

    void add(std::uint32_t begin, std::uint32_t end, unsigned passes) {
        const Node box = measure(begin, end);
        if (end - begin <= leaf_points) {
            nodes_.push_back(box);
        } else if (passes < most_passes && box.low != box.high) {
            add_cells(sort_into_cells(box), passes + 1);
        } else {
            const auto middle = split_at_median(box);
            add_pair([&] { add(begin, middle, passes); }, [&] { add(middle, end, passes); });
        }
    }

    /// `starts` has where each cell's points start, and where the last's end.
    void add_cells(std::span<const std::uint32_t> starts, unsigned passes) {
        if (starts.size() == 2 || starts.back() - starts.front() <= leaf_points) {
            add(starts.front(), starts.back(), passes);
            return;
        }
        const auto first = starts.first(starts.size() / 2 + 1);
        const auto second = starts.last(first.size());
        if (first.front() == first.back() || second.front() == second.back()) {
            add_cells(first.front() == first.back() ? second : first, passes);
        } else {
            add_pair([&] { add_cells(first, passes); }, [&] { add_cells(second, passes); });
        }
    }

    /// Each bit of a cell's number, from the highest, halves whichever side is then the longest.
    static std::array<Ruler, max_axes> rulers_for(const Node& box, unsigned bits) {
        std::array<Ruler, max_axes> rulers;
        auto sides = extents_of(box);
        while (bits-- > 0) {
            const auto longest = std::ranges::max_element(sides);
            *longest /= 2;
            auto& shares = rulers[longest - sides.begin()].shares;
            shares.resize(2 * shares.size());
            for (auto i = shares.size(); i-- > 0;) {
                shares[i] = static_cast<std::uint16_t>(shares[i / 2] | (i % 2) << bits);
            }
        }
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            rulers[axis].start = halved(box.low[axis]);
            rulers[axis].scale = sides[axis] > 0 ? 1 / sides[axis] : 0;
        }
        return rulers;
    }

    std::vector<std::uint32_t> sort_into_cells(const Node& box) {
        const auto points = points_of(box);
        const auto bits =
            std::min(static_cast<unsigned>(std::bit_width(points.size() / points_per_cell)) - 1,
                     most_grid_bits);
        std::fill_n(cells_.begin(), points.size(), 0);
        const auto rulers = rulers_for(box, bits);
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            for (std::size_t i = 0; rulers[axis].shares.size() > 1 && i < points.size(); ++i) {
                cells_[i] |= rulers[axis].share_of(points[i].at[axis]);
            }
        }

        std::vector<std::uint32_t> starts((std::size_t{1} << bits) + 1);
        for (const auto cell : std::span{cells_}.first(points.size())) {
            ++starts[cell];
        }
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), box.begin);
        auto next = starts;
        for (std::size_t i = 0; i < points.size(); ++i) {
            spare_[next[cells_[i]]++ - box.begin] = points[i];
        }
        std::copy_n(spare_.begin(), points.size(), points.begin());
        return starts;
    }

    /// Points in the very same place are split by slot, so that a search need not visit them all.
    std::uint32_t split_at_median(const Node& box) {
        const auto extents = extents_of(box);
        const auto axis = std::ranges::max_element(extents) - extents.begin();
        const auto points = points_of(box);
        std::ranges::nth_element(
            points, points.begin() + std::ssize(points) / 2, {},
            [&](const Point<T>& point) { return std::pair{point.at[axis], point.slot}; });
        return box.begin + static_cast<std::uint32_t>(points.size() / 2);
    }

    std::span<Point<T>> points_;
    std::pmr::vector<Node>& nodes_;
    std::pmr::vector<Point<T>> spare_;
    std::pmr::vector<std::uint16_t> cells_;
};

}  // namespace ecsd::world
