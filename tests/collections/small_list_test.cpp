#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/small_list.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::small_list_test {

using Texts = SmallList<std::string, 3>;

Texts with_size(std::size_t size) {
    Texts list;
    for (std::size_t i = 0; i < size; ++i) {
        list.push_back(long_text(i));
    }
    return list;
}

TEST_CASE("a small list behaves like a vector") {
    Random random(GENERATE(1, 2, 3));
    {
        SmallList<Tracked, 3> list;
        std::vector<int> model;
        for (int step = 1; step < 2000; ++step) {
            const auto at = static_cast<std::ptrdiff_t>(random.below(model.size() + 1));
            if (random.one_in(10)) {
                model.resize(random.below(8U));
                list.resize(model.size());
            } else if (random.one_in(8)) {
                list.shrink_to_fit();
                REQUIRE(list.capacity() == std::max<std::size_t>(3, model.size()));
            } else if (random.one_in(8)) {
                auto moved = std::move(list);
                list = std::move(moved);
            } else if (random.one_in(4)) {
                const auto end = at + random.below(std::ssize(model) - at + 1);
                list.erase(list.begin() + at, list.begin() + end);
                model.erase(model.begin() + at, model.begin() + end);
            } else if (random.one_in(4) && !model.empty()) {
                list.pop_back();
                model.pop_back();
            } else if (random.one_in(2)) {
                REQUIRE(*list.insert(list.begin() + at, Tracked(step)) == step);
                model.insert(model.begin() + at, step);
            } else {
                list.emplace_back(step);
                model.push_back(step);
            }
            REQUIRE(numbers(std::span<const Tracked>(list)) == model);
            REQUIRE(Tracked::alive == model.size());
        }
    }
    CHECK(Tracked::alive == 0);
}

TEST_CASE("a small list allocates only beyond its inline room and keeps what it allocated") {
    SmallList<Tracked, 3> list;
    CHECK(allocations_in([&] { list.resize(3); }) == 0);
    CHECK(allocations_in([&] { list.resize(4); }) == 1);
    const std::size_t allocations = allocations_in([&] {
        list.clear();
        list.resize(4);
    });
    CHECK(allocations == 0);
}

TEST_CASE("a small list can be given its own element as it grows") {
    Texts list = with_size(GENERATE(3, 6));
    REQUIRE(list.size() == list.capacity());
    list.push_back(list[0]);
    CHECK(list.back() == long_text(0));
}

TEST_CASE("small lists compare by their elements wherever those are stored") {
    Texts on_the_heap = with_size(2);
    on_the_heap.reserve(10);
    CHECK(on_the_heap == Texts{long_text(0), long_text(1)});
    CHECK(on_the_heap != with_size(3));
}

TEST_CASE("a small list is a value and survives allocation failure") {
    const std::size_t size = GENERATE(1, 3, 6);
    const auto make = [&] { return with_size(size); };
    const auto add = [](Texts& list) { list.emplace_back(40, 'x'); };
    check_value_semantics(make, add, texts<Texts>);
    check_strong_guarantee(make, add, texts<Texts>);
}

}  // namespace ecsd::test::small_list_test
