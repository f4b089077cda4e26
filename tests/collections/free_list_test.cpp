#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/free_list.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::free_list_test {

using Texts = FreeList<std::string>;

TEST_CASE("a free list behaves like a map and reuses the last released index") {
    Random random(GENERATE(1, 2, 3));
    {
        FreeList<Tracked> list;
        std::map<std::uint32_t, int> model;
        std::vector<std::uint32_t> released;
        std::uint32_t bound = 0;
        for (int step = 0; step < 3000; ++step) {
            const std::uint32_t index = random.below(bound + 2);
            REQUIRE(list.contains(index) == model.contains(index));
            if (model.contains(index) && random.below(5) < 2) {
                REQUIRE(list[index] == model[index]);
                REQUIRE(allocations_in([&] { list.release(index); }) == 0);
                model.erase(index);
                released.push_back(index);
            } else {
                if (released.empty()) {
                    released.push_back(bound++);
                }
                REQUIRE(list.emplace(step) == released.back());
                model[released.back()] = step;
                released.pop_back();
            }
            REQUIRE(list.size() == model.size());
            REQUIRE(list.index_bound() == bound);
            REQUIRE(Tracked::alive == model.size());
        }
    }
    CHECK(Tracked::alive == 0);
}

TEST_CASE("releasing an index twice aborts") {
    Texts list;
    const std::uint32_t index = list.insert("once");
    list.release(index);
    CHECK_THAT(abort_message([&] { list.release(index); }), contains("only an index in use"));
}

TEST_CASE("references into a free list survive growth") {
    Texts list;
    const std::string* first = &list[list.insert(long_text(0))];
    for (int i = 0; i < 1000; ++i) {
        list.emplace(list[0]);
    }
    CHECK(&list[0] == first);
    CHECK(list[1000] == long_text(0));
}

TEST_CASE("a cleared free list starts again from index zero without allocating") {
    FreeList<Tracked> list;
    list.emplace(0);
    list.release(list.emplace(1));
    list.clear();
    CHECK(allocations_in([&] { list.emplace(2); }) == 0);
    CHECK(list.contains(0));
    CHECK(list.index_bound() == 1);
}

TEST_CASE("a free list is a value and survives allocation failure") {
    const bool with_a_gap = GENERATE(false, true);
    const auto make = [&] {
        Texts list;
        for (int i = 0; i < 256; ++i) {
            list.insert(i == 0 ? long_text(0) : "short");
        }
        if (with_a_gap) {
            list.release(7);
        }
        return list;
    };
    const auto contents = [](const Texts& list) {
        std::map<std::uint32_t, std::string> live;
        list.for_each([&](std::uint32_t index, const std::string& text) { live[index] = text; });
        return std::pair(live, list.size());
    };
    const auto add = [](Texts& list) { list.emplace(40, 'x'); };
    check_value_semantics(make, add, contents);
    check_strong_guarantee(make, add, contents);
}

}  // namespace ecsd::test::free_list_test
