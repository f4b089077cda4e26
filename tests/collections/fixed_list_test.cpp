#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <ecsd/fixed_list.hpp>

#include "collections/elements.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::fixed_list_test {

static_assert(std::is_trivially_copyable_v<FixedList<double, 2>>);
static_assert(std::has_unique_object_representations_v<FixedList<char, 5>>);
static_assert(sizeof(FixedList<char, 5>) == 12);
static_assert(sizeof(FixedList<double, 2>) == 24 && alignof(FixedList<double, 2>) == 8);

TEST_CASE("a fixed list is a bounded vector stored as size then items then zeros") {
    Random random(GENERATE(1, 2, 3));
    FixedList<int, 5> list;
    std::vector<int> model;
    for (int step = 1; step < 1000; ++step) {
        if (random.one_in(50)) {
            list.clear();
            model.clear();
        } else if (random.one_in(5) && !model.empty()) {
            list.pop_back();
            model.pop_back();
        } else if (random.one_in(4) && !model.empty()) {
            const auto at = random.below(std::ssize(model));
            list.erase(list.begin() + at);
            model.erase(model.begin() + at);
        } else if (model.size() < 5) {
            REQUIRE(list.try_push_back(step));
            model.push_back(step);
        } else {
            REQUIRE_FALSE(list.try_push_back(step));
        }
        REQUIRE(numbers(list) == model);

        std::vector<int> stored = model;
        stored.insert(stored.begin(), static_cast<int>(model.size()));
        stored.resize(6);
        REQUIRE(numbers(std::bit_cast<std::array<int, 6>>(list)) == stored);
    }
}

TEST_CASE("stored bytes read as a fixed list whose items are aligned") {
    const auto list =
        std::bit_cast<FixedList<std::uint64_t, 2>>(std::array<std::uint64_t, 3>{1, 77, 0});
    REQUIRE(list.size() == 1);
    CHECK(list.front() == 77);
}

}  // namespace ecsd::test::fixed_list_test
