#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <type_traits>

#include <ecsd/fixed_ring.hpp>

#include "collections/elements.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::fixed_ring_test {

using Ring = FixedRing<int, 3>;
using Stored = std::array<int, 5>;

static_assert(std::is_trivially_copyable_v<Ring>);
static_assert(std::has_unique_object_representations_v<FixedRing<char, 5>>);
static_assert(sizeof(FixedRing<char, 5>) == 16);
static_assert(sizeof(FixedRing<double, 2>) == 24 && alignof(FixedRing<double, 2>) == 8);

TEST_CASE("a fixed ring behaves like a bounded deque") {
    Random random(GENERATE(1, 2, 3));
    Ring ring;
    std::deque<int> model;
    for (int step = 1; step < 1000; ++step) {
        if (random.one_in(50)) {
            ring.clear();
            model.clear();
        } else if (random.one_in(3) && !model.empty()) {
            ring.pop_front();
            model.pop_front();
        } else if (random.one_in(3)) {
            const bool fits = model.size() < 3;
            REQUIRE(ring.try_push(step) == fits);
            if (fits) {
                model.push_back(step);
            }
        } else {
            ring.push(step);
            model.push_back(step);
            if (model.size() > 3) {
                model.pop_front();
            }
        }
        REQUIRE(numbers(ring) == numbers(model));
    }
}

TEST_CASE("a fixed ring is stored as size then head then items and is all zeros when empty") {
    Ring ring;
    for (const int value : {10, 20, 30, 40}) {
        ring.push(value);
    }
    CHECK(std::bit_cast<Stored>(ring) == Stored{3, 1, 40, 20, 30});
    ring.pop_front();
    CHECK(std::bit_cast<Stored>(ring) == Stored{2, 2, 40, 0, 30});
    ring.pop_front();
    ring.pop_front();
    CHECK(std::bit_cast<Stored>(ring) == Stored{});
}

TEST_CASE("a full fixed ring can be given the element that it overwrites") {
    auto ring = std::bit_cast<Ring>(Stored{3, 2, 2, 3, 1});
    ring.push(ring.front());
    CHECK(ring == std::bit_cast<Ring>(Stored{3, 1, 1, 2, 3}));
}

}  // namespace ecsd::test::fixed_ring_test
