#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include <ecsd/flat_hash_set.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::flat_hash_set_test {

using Texts = FlatHashSet<std::string>;

TEST_CASE("a flat hash set behaves like a set") {
    Random random(GENERATE(1, 2, 3));
    {
        FlatHashSet<Tracked, std::hash<int>> set;
        std::set<int> model;
        for (int step = 0; step < 3000; ++step) {
            const int key = random.below(300);
            REQUIRE(set.contains(Tracked(key)) == model.contains(key));
            if (random.one_in(3)) {
                REQUIRE(set.erase(Tracked(key)) == (model.erase(key) == 1));
            } else {
                REQUIRE(set.insert(Tracked(key)) == model.insert(key).second);
            }
            REQUIRE(set.size() == model.size());
            REQUIRE(Tracked::alive == model.size());
        }
        std::vector<int> keys = numbers(set);
        std::ranges::sort(keys);
        CHECK(keys == numbers(model));
    }
    CHECK(Tracked::alive == 0);
}

TEST_CASE("a flat hash set spends no memory on values") {
    FlatHashSet<std::uint32_t> set;
    set.insert(1U);
    CHECK(set.memory_bytes() == set.capacity() * 8);
}

TEST_CASE("a flat hash set is a value and survives allocation failure") {
    const auto make = [] {
        Texts set;
        set.insert(long_text(0));
        return set;
    };
    const std::string key = long_text(1);
    const auto add = [&](Texts& set) { set.insert(key); };
    check_value_semantics(make, add, texts<Texts>);
    check_strong_guarantee(make, add, texts<Texts>);
}

}  // namespace ecsd::test::flat_hash_set_test
