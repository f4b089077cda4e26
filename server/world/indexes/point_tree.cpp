#include "world/indexes/point_tree.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"
#include "world/indexes/point_layout.hpp"

namespace ecsd::world {
namespace {

/// `T` is the type in which a distance between the points is computed.
template <class T>
class PointTreeOf final : public PointTree {
public:
    PointTreeOf(std::span<const Field> axes, std::span<const CellRun> runs,
                std::pmr::memory_resource* memory)
        : points_(memory), nodes_(memory) {
        std::size_t count = 0;
        for (const CellRun& run : runs) {
            count += run.slots.size();
        }
        points_.resize(count);
        for (auto rest = std::span{points_}; const CellRun& run : runs) {
            read_points(axes, run, rest.first(run.slots.size()));
            rest = rest.subspan(run.slots.size());
        }
        if (count > 0) {
            PointLayout<T>(points_, nodes_);
        }
    }

    std::size_t size() const noexcept override { return points_.size(); }
    std::size_t memory_bytes() const noexcept override {
        return points_.capacity() * sizeof(Point<T>) + nodes_.capacity() * sizeof(Node);
    }

    bool find(const Box& box, std::size_t most, std::vector<std::uint32_t>& slots) const override {
        return nodes_.empty() ||
               find_below(nodes_.front(), rounded(box.low), rounded(box.high), most, slots);
    }

    void find_around(const Coordinates& centre, std::size_t count,
                     std::vector<std::uint32_t>& slots) const override {
        const Place from = rounded(centre);
        std::priority_queue<std::pair<T, const Node*>> closest;
        if (!nodes_.empty()) {
            closest.emplace(0, nodes_.data());
        }
        for (const auto enough = slots.size() + count; !closest.empty() && slots.size() < enough;) {
            const Node& node = *closest.top().second;
            closest.pop();
            if (node.second == 0) {
                std::ranges::transform(points_of(node), std::back_inserter(slots), &Point<T>::slot);
                continue;
            }
            for (const Node* half : {&node + 1, &nodes_[node.second]}) {
                closest.emplace(-squared_gap(from, half->low, half->high), half);
            }
        }
    }

    std::size_t find_nearest(const Coordinates& centre, const Measure& measure,
                             Nearest& best) const override {
        return nodes_.empty() ? 0 : search(nodes_.front(), rounded(centre), measure, best);
    }

private:
    using Node = PointNode<T>;
    using Place = std::array<T, max_axes>;

    static void read_points(std::span<const Field> axes, const CellRun& run,
                            std::span<Point<T>> points) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            points[i].at = {};
            points[i].slot = run.slots[i];
        }
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            visit_number(axes[axis].type, [&]<class Stored>(Stored) {
                const std::byte* const first = run.first + axes[axis].offset;
                for (std::size_t i = 0; i < points.size(); ++i) {
                    const auto place = static_cast<T>(load<Stored>(first + i * run.cell_bytes));
                    points[i].at[axis] =
                        std::isnan(place) ? std::numeric_limits<T>::infinity() : place;
                }
            });
        }
    }

    /// Rounding keeps the order of numbers, so a box loses no point by it.
    static Place rounded(const Coordinates& place) noexcept {
        return {static_cast<T>(place[0]), static_cast<T>(place[1]), static_cast<T>(place[2])};
    }

    static bool meet(const Place& low, const Place& high, const Place& other_low,
                     const Place& other_high) noexcept {
        unsigned meets = 1;
#pragma GCC unroll 3
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            meets &=
                unsigned{low[axis] <= other_high[axis]} & unsigned{other_low[axis] <= high[axis]};
        }
        return meets != 0;
    }

    /// Each step rounds as it does for a point in the box, so no such point comes out nearer.
    static T squared_gap(const Place& from, const Place& low, const Place& high) noexcept {
        T sum = 0;
#pragma GCC unroll 3
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            const T gap = from[axis] - std::min(std::max(from[axis], low[axis]), high[axis]);
            sum += gap * gap;
        }
        return sum;
    }

    std::span<const Point<T>> points_of(const Node& node) const noexcept {
        return std::span{points_}.subspan(node.begin, node.end - node.begin);
    }

    bool find_below(const Node& node, const Place& low, const Place& high, std::size_t most,
                    std::vector<std::uint32_t>& slots) const {
        if (!meet(node.low, node.high, low, high)) {
            return true;
        }
        if (node.second != 0) {
            __builtin_prefetch(&nodes_[node.second]);
            return find_below(*(&node + 1), low, high, most, slots) &&
                   find_below(nodes_[node.second], low, high, most, slots);
        }
        auto count = slots.size();
        slots.resize(count + points_of(node).size());
        for (const Point<T>& point : points_of(node)) {
            slots[count] = point.slot;
            count += meet(point.at, point.at, low, high) ? 1 : 0;
        }
        slots.resize(count);
        return count <= most;
    }

    std::size_t search(const Node& node, const Place& from, const Measure& measure,
                       Nearest& best) const {
        if (node.second == 0) {
            search_leaf(points_of(node), from, measure, best);
            return points_of(node).size();
        }
        const auto with_gap = [&](const Node& half) {
            return std::pair{std::sqrt(squared_gap(from, half.low, half.high)), &half};
        };
        std::array halves{with_gap(*(&node + 1)), with_gap(nodes_[node.second])};
        if (halves[1].first < halves[0].first) {
            std::swap(halves[0], halves[1]);
        }
        std::size_t looks = 0;
        for (const auto& [gap, half] : halves) {
            looks +=
                best.is_beaten_by(gap, half->least_slot) ? search(*half, from, measure, best) : 0;
        }
        return looks;
    }

    // Measuring a point costs far more than finding the closest, so they are taken closest first.
    static void search_leaf(std::span<const Point<T>> points, const Place& from,
                            const Measure& measure, Nearest& best) {
        std::array<T, PointLayout<T>::leaf_points> gaps;
        std::array<std::uint32_t, gaps.size()> slots;
        for (std::size_t i = 0; i < points.size(); ++i) {
            gaps[i] = squared_gap(from, points[i].at, points[i].at);
            slots[i] = points[i].slot;
        }
        for (auto left = points.size(); left > 0; --left) {
            const auto next = std::min_element(gaps.begin(), gaps.begin() + left) - gaps.begin();
            const double gap = std::sqrt(std::exchange(gaps[next], gaps[left - 1]));
            const auto slot = std::exchange(slots[next], slots[left - 1]);
            if (gap > best.distance) {
                return;
            }
            if (best.is_beaten_by(gap, slot)) {
                const double distance = measure(slot, gap);
                best = best.is_beaten_by(distance, slot) ? Nearest{distance, slot} : best;
            }
        }
    }

    std::pmr::vector<Point<T>> points_;
    /// Each comes before those below it.
    std::pmr::vector<Node> nodes_;
};

}  // namespace

std::unique_ptr<PointTree> PointTree::of(std::span<const Field> axes, std::span<const CellRun> runs,
                                         std::pmr::memory_resource* memory) {
    if (std::ranges::count(axes, FieldType::float32, &Field::type) == std::ssize(axes)) {
        return std::make_unique<PointTreeOf<float>>(axes, runs, memory);
    }
    return std::make_unique<PointTreeOf<double>>(axes, runs, memory);
}

Coordinates coordinates_of(std::span<const Field> axes, const std::byte* cell) noexcept {
    Coordinates place{};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        place[axis] = visit_number(axes[axis].type, [&]<class T>(T) {
            return static_cast<double>(load<T>(cell + axes[axis].offset));
        });
    }
    return place;
}

}  // namespace ecsd::world
