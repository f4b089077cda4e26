#include "world/indexes/point_tree.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <queue>
#include <tuple>
#include <utility>

#include <ecsd/small_list.hpp>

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
        : layout_(read_points(axes, runs, memory)) {}

    std::size_t size() const noexcept override { return layout_.size(); }
    std::size_t memory_bytes() const noexcept override { return layout_.memory_bytes(); }

    bool find(const Box& box, std::size_t most, std::vector<std::uint32_t>& slots) override {
        const Place low = rounded(box.low);
        const Place high = rounded(box.high);
        // Level by level, so that the cache misses of one level overlap.
        constexpr std::size_t few_nodes = 64;
        SmallList<Node*, few_nodes> reached;
        const auto reach = [&](Node& node) {
            if (meet(node.low, node.high, low, high)) {
                reached.push_back(&node);
                fetch_below(node);
            }
        };
        reach(layout_.root());
        for (std::size_t next = 0; next < reached.size() && slots.size() <= most; ++next) {
            // A box that reaches so many nodes is not worth opening them all for.
            if (reached.size() - next > most / 8 + few_nodes) {
                return false;
            }
            if (auto* halves = layout_.open(*reached[next])) {
                reach(halves->front());
                reach(halves->back());
            } else {
                add_inside(layout_.points_of(*reached[next]), low, high, slots);
            }
        }
        return slots.size() <= most;
    }

    void find_around(const Coordinates& centre, std::size_t count,
                     std::vector<std::uint32_t>& slots) override {
        const Place from = rounded(centre);
        // By their gaps, negated, and then by their places among the points.
        std::priority_queue<std::tuple<T, std::uint32_t, Node*>> closest;
        closest.emplace(0, 0, &layout_.root());
        for (const auto enough = slots.size() + count; !closest.empty() && slots.size() < enough;) {
            Node& node = *std::get<Node*>(closest.top());
            closest.pop();
            if (auto* halves = layout_.open(node)) {
                for (Node& half : *halves) {
                    closest.emplace(-squared_gap(from, half.low, half.high), half.begin, &half);
                }
            } else {
                std::ranges::transform(layout_.points_of(node), std::back_inserter(slots),
                                       &Point<T>::slot);
            }
        }
    }

    std::size_t find_nearest(const Coordinates& centre, const Measure& measure,
                             Nearest& best) override {
        Hunt hunt{rounded(centre), measure, best};
        hunt.narrow();
        search(layout_.root(), hunt);
        return hunt.looks;
    }

private:
    using Node = PointNode<T>;
    using Place = std::array<T, max_axes>;

    /// One search for the nearest.
    struct Hunt {
        Place from;
        const Measure& measure;
        Nearest& best;
        /// A squared gap below the first surely beats the best so far, and one above the second
        /// surely does not. Only between them is the square root worth taking.
        T surely_nearer = 0;
        T surely_further = 0;
        std::size_t looks = 0;

        void narrow() noexcept {
            constexpr T slack = 8 * std::numeric_limits<T>::epsilon();
            constexpr T tiny = std::numeric_limits<T>::min();
            const auto square = static_cast<T>(best.distance * best.distance);
            surely_nearer = best.distance > 0 ? square * (1 - slack) - tiny : -1;
            surely_further = square * (1 + slack) + tiny;
        }

        bool may_improve(T squared_gap, std::uint32_t slot) const noexcept {
            return squared_gap < surely_nearer || (squared_gap <= surely_further &&
                                                   best.is_beaten_by(std::sqrt(squared_gap), slot));
        }
    };

    static typename PointLayout<T>::Points read_points(std::span<const Field> axes,
                                                       std::span<const CellRun> runs,
                                                       std::pmr::memory_resource* memory) {
        std::size_t count = 0;
        for (const CellRun& run : runs) {
            count += run.slots.size();
        }
        typename PointLayout<T>::Points points(count, memory);
        for (auto rest = std::span{points}; const CellRun& run : runs) {
            read_points(axes, run, rest.first(run.slots.size()));
            rest = rest.subspan(run.slots.size());
        }
        return points;
    }

    static void read_points(std::span<const Field> axes, const CellRun run,
                            std::span<Point<T>> points) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            points[i].at = {};
            points[i].slot = run.slots[i];
        }
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            visit_number(axes[axis].type, [&]<class Stored>(Stored) {
                const std::size_t offset = axes[axis].offset;
                for (std::size_t i = 0; i < points.size(); ++i) {
                    const auto place =
                        static_cast<T>(load<Stored>(run.first + (offset + i * run.cell_bytes)));
                    // This takes infinity for NaN.
                    points[i].at[axis] = std::min(std::numeric_limits<T>::infinity(), place);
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

    /// Inlined, or GCC drops the call as one that has no effect.
    [[gnu::always_inline]] void fetch_below(const Node& node) const noexcept {
        constexpr std::size_t cache_line_bytes = 64;
        const auto points = layout_.points_of(node);
        const auto bytes = node.halves != nullptr
                               ? std::as_bytes(std::span<const Node>{*node.halves})
                               : std::as_bytes(points.first(std::min<std::size_t>(
                                     points.size(), PointLayout<T>::leaf_points)));
        for (std::size_t at = 0; at < bytes.size(); at += cache_line_bytes) {
            __builtin_prefetch(&bytes[at]);
        }
    }

    static void add_inside(std::span<const Point<T>> points, const Place& low, const Place& high,
                           std::vector<std::uint32_t>& slots) {
        std::array<std::uint32_t, PointLayout<T>::leaf_points> inside;
        std::size_t count = 0;
        for (const Point<T>& point : points) {
            inside[count] = point.slot;
            count += meet(point.at, point.at, low, high) ? 1 : 0;
        }
        slots.insert(slots.end(), inside.begin(), inside.begin() + count);
    }

    void search(Node& node, Hunt& hunt) {
        auto* const halves = layout_.open(node);
        if (halves == nullptr) {
            search_leaf(layout_.points_of(node), hunt);
            return;
        }
        const std::array gaps{squared_gap(hunt.from, halves->front().low, halves->front().high),
                              squared_gap(hunt.from, halves->back().low, halves->back().high)};
        const std::size_t closer = gaps[1] < gaps[0] ? 1 : 0;
#pragma GCC unroll 2
        for (const std::size_t half : {closer, 1 - closer}) {
            if (hunt.may_improve(gaps[half], (*halves)[half].least_slot)) {
                search((*halves)[half], hunt);
            }
        }
    }

    // Measuring a point costs far more than finding the closest, so they are taken closest first.
    static void search_leaf(std::span<const Point<T>> points, Hunt& hunt) {
        std::array<T, PointLayout<T>::leaf_points> gaps;
        std::array<std::uint32_t, gaps.size()> slots;
        std::size_t left = 0;
        for (const Point<T>& point : points) {
            gaps[left] = squared_gap(hunt.from, point.at, point.at);
            slots[left] = point.slot;
            left += gaps[left] <= hunt.surely_further && point.slot != hunt.best.seeker ? 1 : 0;
        }
        hunt.looks += points.size();
        while (left > 0) {
            std::size_t next = 0;
            T gap = gaps[0];
            for (std::size_t i = 1; i < left; ++i) {
                next = gaps[i] < gap ? i : next;
                gap = std::min(gap, gaps[i]);
            }
            if (const auto slot = slots[next]; hunt.may_improve(gap, slot)) {
                if (const double distance = hunt.measure(slot, std::sqrt(gap));
                    hunt.best.is_beaten_by(distance, slot)) {
                    hunt.best.distance = distance;
                    hunt.best.slot = slot;
                    hunt.narrow();
                }
            }
            gaps[next] = gaps[--left];
            slots[next] = slots[left];
            std::size_t kept = 0;
            for (std::size_t i = 0; i < left; ++i) {
                gaps[kept] = gaps[i];
                slots[kept] = slots[i];
                kept += gaps[kept] <= hunt.surely_further ? 1 : 0;
            }
            left = kept;
        }
    }

    PointLayout<T> layout_;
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
