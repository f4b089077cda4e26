#include "world/indexes/point_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <memory_resource>
#include <numeric>
#include <set>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::world::point_tree_test {

enum class Spread : std::uint8_t { uniform, piled, ever_closer, wild };

template <class T>
T draw(test::Random& random, Spread spread) {
    using Range = std::numeric_limits<T>;
    const T even = static_cast<T>(random.below(2000) - 1000) / 8;
    if (spread == Spread::piled) {
        return static_cast<T>(random.below(2));
    }
    if (spread == Spread::ever_closer) {
        return std::ldexp(even, random.below(260) - 150);
    }
    return spread == Spread::wild && random.one_in(4)
               ? random.pick(std::array{Range::infinity(), -Range::infinity(), Range::quiet_NaN(),
                                        Range::max(), Range::lowest(), Range::denorm_min()})
               : even;
}

/// Some points, by slot, and their tree.
template <class T>
class Cloud {
public:
    Cloud(test::Random& random, Spread spread, std::size_t count, FieldType type)
        : points_(count), slots_(count) {
        for (auto& point : points_) {
            std::ranges::generate(point, [&] { return draw<T>(random, spread); });
        }
        // A tree gets its points in the order of their rows.
        std::iota(slots_.rbegin(), slots_.rend(), 0);
        const std::vector cells(points_.rbegin(), points_.rend());
        const std::vector<Field> axes{
            {"x", type, 0}, {"y", type, sizeof(T)}, {"z", type, 2 * sizeof(T)}};
        const CellRun run{slots_, reinterpret_cast<const std::byte*>(cells.data()), sizeof(Place)};
        tree_ = PointTree::of(axes, {&run, 1}, std::pmr::new_delete_resource());
    }

    void check_box(const Box& box) const {
        std::vector<std::uint32_t> wanted;
        for (std::uint32_t slot = 0; slot < points_.size(); ++slot) {
            bool is_inside = true;
            for (std::size_t axis = 0; axis < max_axes; ++axis) {
                const double at =
                    std::isnan(points_[slot][axis]) ? Box::infinity : points_[slot][axis];
                is_inside = is_inside && at >= box.low[axis] && at <= box.high[axis];
            }
            wanted.insert(wanted.end(), is_inside ? 1 : 0, slot);
        }
        std::vector<std::uint32_t> found;
        REQUIRE(tree_->find(box, wanted.size(), found));
        std::ranges::sort(found);
        REQUIRE((found == wanted));
        found.clear();
        REQUIRE((wanted.empty() || !tree_->find(box, wanted.size() - 1, found)));
    }

    void check_nearest(const Coordinates& centre, double radius, std::uint32_t every) const {
        const auto measure = [&](std::uint32_t slot, double /*along_axes*/) -> double {
            T sum = 0;
            for (std::size_t axis = 0; axis < max_axes; ++axis) {
                const T gap = static_cast<T>(centre[axis]) - points_[slot][axis];
                sum += gap * gap;
            }
            return slot % every == 0 ? std::sqrt(sum) : NAN;
        };
        Nearest wanted{radius};
        for (auto slot = static_cast<std::uint32_t>(points_.size()); slot-- > 0;) {
            if (const double distance = measure(slot, 0); distance <= wanted.distance) {
                wanted = {distance, slot};
            }
        }
        Nearest best{radius};
        tree_->find_nearest(centre, measure, best);
        REQUIRE(best.slot == wanted.slot);
    }

    void check_around(const Coordinates& centre, std::size_t count) const {
        std::vector<std::uint32_t> found;
        tree_->find_around(centre, count, found);
        REQUIRE(found.size() >= std::min(count, points_.size()));
        REQUIRE(std::set(found.begin(), found.end()).size() == found.size());
    }

private:
    using Place = std::array<T, max_axes>;

    std::vector<Place> points_;
    std::vector<std::uint32_t> slots_;
    std::unique_ptr<PointTree> tree_;
};

template <class T>
void compare_with_brute_force(FieldType type, Spread spread, std::size_t count) {
    test::Random random(count);
    const Cloud<T> cloud(random, spread, count, type);
    const auto number = [&] {
        const T drawn = draw<T>(random, spread);
        return std::isfinite(drawn) ? double{drawn} : 0;
    };
    cloud.check_box({});
    for (int round = 0; round < 30; ++round) {
        CAPTURE(round);
        Box box;
        Coordinates centre{};
        for (std::size_t axis = 0; axis < max_axes; ++axis) {
            centre[axis] = number();
            const double other = random.one_in(6) ? Box::infinity : number();
            box.low[axis] = std::min(centre[axis], other);
            box.high[axis] = std::max(centre[axis], other);
        }
        cloud.check_box(box);
        const double radius = random.pick(std::array{0.0, 1.0, 20.0, 1e30, 1e300});
        cloud.check_nearest(centre, radius, random.pick(std::array{1U, 1U, 97U}));
        cloud.check_around(centre, random.below(100U));
    }
}

TEST_CASE("a point tree finds what a look at every point does") {
    const auto spread = GENERATE(Spread::uniform, Spread::piled, Spread::ever_closer, Spread::wild);
    const std::size_t count = GENERATE(0, 1, 33, 2000);
    CAPTURE(spread, count);
    compare_with_brute_force<float>(FieldType::float32, spread, count);
    compare_with_brute_force<double>(FieldType::float64, spread, count);
}

}  // namespace ecsd::world::point_tree_test
