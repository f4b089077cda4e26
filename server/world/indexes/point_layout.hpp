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

#include <ecsd/chunked_array.hpp>

#include "base/protocol_limits.hpp"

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
    /// Null in a leaf, and in a node that no search has opened yet.
    std::array<PointNode, 2>* halves;
};

/// The points and nodes of a `PointTree`. No answer depends on how well they are laid out: each box
/// is measured from the points that ended up in it.
///
/// A node is split when a search first opens it. A grid is laid over its points, with the cells in
/// Z-order, and they are sorted by counting. That grid is then halved again and again into nodes.
/// So a million points that are spread evenly take two such passes, of which the first search pays
/// for little more than one.
template <class T>
class PointLayout {
public:
    using Node = PointNode<T>;
    using Points = std::pmr::vector<Point<T>>;

    static constexpr std::uint32_t leaf_points = 32;

    explicit PointLayout(Points points)
        : points_(std::move(points)),
          halves_(points_.get_allocator().resource()),
          root_(measure(0, static_cast<std::uint32_t>(points_.size()))) {}

    std::size_t size() const noexcept { return points_.size(); }
    std::size_t memory_bytes() const noexcept {
        return points_.capacity() * sizeof(Point<T>) + halves_.memory_bytes();
    }

    Node& root() noexcept { return root_; }

    std::span<const Point<T>> points_of(const Node& node) const noexcept {
        return std::span{points_}.subspan(node.begin, node.end - node.begin);
    }

    /// Null for a leaf.
    std::array<Node, 2>* open(Node& node) {
        if (node.halves == nullptr && node.end - node.begin > leaf_points) [[unlikely]] {
            node = node.low == node.high ? split_at_median(node)
                                         : node_for(sort_into_cells(node), node);
        }
        return node.halves;
    }

private:
    static constexpr std::uint32_t points_per_cell = 8;
    /// Writing to more cells than this at once misses the cache.
    static constexpr unsigned most_grid_bits = 10;

    /// Finds a point's cell along one axis, as its share of the cell's number.
    struct Ruler {
        T start = 0;
        T scale = 0;
        std::vector<std::uint16_t> shares{0};
    };

    /// Finite, and so is the difference of any two.
    static T halved(T place) noexcept {
        constexpr T most = std::numeric_limits<T>::max();
        return std::min(std::max(place, -most), most) / 2;
    }

    static std::array<T, max_axes> extents_of(const Node& box) noexcept {
        std::array<T, max_axes> extents{};
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            extents[axis] = halved(box.high[axis]) - halved(box.low[axis]);
        }
        return extents;
    }

    Node measure(std::uint32_t begin, std::uint32_t end) const noexcept {
        constexpr T far = std::numeric_limits<T>::infinity();
        Node node{{far, far, far}, {-far, -far, -far}, UINT32_MAX, begin, end, nullptr};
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

    Node joined(const Node& first, const Node& second) {
        Node node = first;
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            node.low[axis] = std::min(first.low[axis], second.low[axis]);
            node.high[axis] = std::max(first.high[axis], second.high[axis]);
        }
        node.least_slot = std::min(first.least_slot, second.least_slot);
        node.end = second.end;
        node.halves = &halves_.emplace_back(std::array{first, second});
        return node;
    }

    /// `starts` has where each of some cells' points start, and where the last's end.
    Node node_for(std::span<const std::uint32_t> starts, const Node& whole) {
        const auto count = starts.back() - starts.front();
        if (count <= leaf_points || starts.size() == 2) {
            // Where a grid hardly helps, halving keeps the tree from growing deep.
            const Node cell = measure(starts.front(), starts.back());
            return count > leaf_points && count > (whole.end - whole.begin) / 8 * 7
                       ? split_at_median(cell)
                       : cell;
        }
        const auto first = starts.first(starts.size() / 2 + 1);
        const auto second = starts.last(first.size());
        if (first.front() == first.back() || second.front() == second.back()) {
            return node_for(first.front() == first.back() ? second : first, whole);
        }
        const Node first_half = node_for(first, whole);
        return joined(first_half, node_for(second, whole));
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

    static void add_shares(std::span<const Point<T>> points, std::size_t axis, const Ruler& ruler,
                           std::uint16_t* __restrict cells) noexcept {
        const auto last = static_cast<T>(ruler.shares.size() - 1);
        const std::uint16_t* const shares = ruler.shares.data();
        for (const Point<T>& point : points) {
            // In this order, an infinity or a NaN ends up in the first cell or the last.
            const T steps = std::max(T{0}, (point.at[axis] / 2 - ruler.start) * ruler.scale);
            *cells++ |= shares[static_cast<std::int32_t>(std::min(last, steps))];
        }
    }

    std::vector<std::uint32_t> sort_into_cells(const Node& box) {
        constexpr std::size_t points_in_cache = 1024;
        const auto points = points_of(box);
        const auto bits =
            std::min(static_cast<unsigned>(std::bit_width(points.size() / points_per_cell)) - 1,
                     most_grid_bits);
        const auto rulers = rulers_for(box, bits);
        std::pmr::vector<std::uint16_t> cells(points.size(), points_.get_allocator());
        std::vector<std::uint32_t> starts((std::size_t{1} << bits) + 1);
        for (std::size_t done = 0; done < points.size(); done += points_in_cache) {
            const auto some = points.subspan(done, std::min(points_in_cache, points.size() - done));
            for (std::size_t axis = 0; axis < max_axes; ++axis) {
                if (rulers[axis].shares.size() > 1) {
                    add_shares(some, axis, rulers[axis], &cells[done]);
                }
            }
            for (const auto cell : std::span{cells}.subspan(done, some.size())) {
                ++starts[cell];
            }
        }
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), box.begin);

        Points sorted(points.size(), points_.get_allocator());
        auto next = starts;
        for (std::size_t i = 0; i < points.size(); ++i) {
            sorted[next[cells[i]]++ - box.begin] = points[i];
        }
        if (sorted.size() == points_.size()) {
            points_.swap(sorted);
        } else {
            std::ranges::copy(sorted, points_.begin() + box.begin);
        }
        return starts;
    }

    /// Points in the very same place are split by slot, so that a search need not visit them all.
    Node split_at_median(const Node& box) {
        const auto extents = extents_of(box);
        const auto axis = std::ranges::max_element(extents) - extents.begin();
        const auto middle = std::midpoint(box.begin, box.end);
        std::ranges::nth_element(
            points_.begin() + box.begin, points_.begin() + middle, points_.begin() + box.end, {},
            [&](const Point<T>& point) { return std::pair{point.at[axis], point.slot}; });
        return joined(measure(box.begin, middle), measure(middle, box.end));
    }

    Points points_;
    ChunkedArray<std::array<Node, 2>, 64> halves_;
    Node root_;
};

}  // namespace ecsd::world
