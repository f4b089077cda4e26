#include "world/indexes/vicinity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "support/catch.hpp"

namespace ecsd::world::vicinity_test {

TEST_CASE("a vicinity rules out no place that is within its radius") {
    const auto seed = GENERATE(range(0, 200));
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    const auto pick = [&](std::vector<float> values) { return values[random() % values.size()]; };
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const float radius = pick({0, 1e-30F, 0.1F, 1, 30, 1e9F, 1e29F});
    const float spread = pick({1e-25F, 1, 2000, 1e15F, 3e38F});
    std::uniform_real_distribution<float> share(-1, 1);

    std::vector<Coordinates> points(1 + random() % 20);
    for (Coordinates& point : points) {
        std::ranges::generate(point, [&] { return share(random) * spread; });
    }
    points.push_back({infinity, NAN, -infinity});
    const Vicinity vicinity(points, radius);
    points.pop_back();

    int missed = 0;
    for (const Coordinates& point : points) {
        for (int i = 0; i < 20; ++i) {
            Coordinates place = point;
            float sum = 0;
            for (double& at : place) {
                const auto from = static_cast<float>(at);
                const float to =
                    from + pick({0, 0, 1e-24F, radius, -radius, radius * share(random)});
                sum += (to - from) * (to - from);
                at = to;
            }
            missed += std::sqrt(sum) <= radius && vicinity.rules_out(place, radius) ? 1 : 0;
        }
    }
    CHECK(missed == 0);
}

TEST_CASE("a vicinity rules out most far places, but none for a larger radius") {
    std::vector<Coordinates> points(100);
    for (int i = 0; i < 100; ++i) {
        points[i] = {100.0 * i, 0, -70.0 * i};
    }
    const Vicinity vicinity(points, 30);
    const auto far_places_ruled_out = [&](double radius) {
        return std::ranges::count_if(points, [&](const Coordinates& point) {
            return vicinity.rules_out({point[0], 0, point[2] + 500}, radius);
        });
    };
    CHECK(far_places_ruled_out(30) > 80);
    CHECK(far_places_ruled_out(31) == 0);
}

}  // namespace ecsd::world::vicinity_test
