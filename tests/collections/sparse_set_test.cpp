#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/sparse_set.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::sparse_set_test {

using Texts = SparseSet<std::string>;
using Keys = std::vector<std::uint32_t>;

template <class T>
Keys keys_of(const SparseSet<T>& set) {
    return {set.keys().begin(), set.keys().end()};
}

Texts at_capacity() {
    Texts set;
    for (std::uint32_t key = 0; key == 0 || set.size() < set.capacity(); ++key) {
        set.try_emplace(key, long_text(key));
    }
    return set;
}

TEST_CASE("a sparse set behaves like swap-removed vectors") {
    Random random(GENERATE(1, 2, 3));
    Keys universe{0, 255, 256, UINT32_MAX};
    while (universe.size() < 60) {
        universe.push_back(random.below(UINT32_MAX) >> random.below(32U));
    }
    CountingResource resource;
    {
        SparseSet<Tracked> set(&resource);
        Keys keys;
        std::vector<int> values;
        for (int step = 0; step < 4000; ++step) {
            const std::uint32_t key = random.pick(universe);
            const auto index =
                static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
            const bool present = index < keys.size();
            const bool draining = step / 400 % 2 == 1;
            REQUIRE(set.index_of(key).value_or(static_cast<std::uint32_t>(keys.size())) == index);
            if (random.one_in(10)) {
                set.shrink_to_fit();
            } else if (present && random.one_in(10)) {
                const std::size_t other = random.below(keys.size());
                set.swap_positions(index, other);
                std::swap(keys[index], keys[other]);
                std::swap(values[index], values[other]);
            } else if (random.one_in(8) != draining) {
                REQUIRE(set.erase(key) == present);
                if (present) {
                    keys[index] = keys.back();
                    values[index] = values.back();
                    keys.pop_back();
                    values.pop_back();
                }
            } else {
                const auto [value, added] = set.try_emplace(key, step);
                REQUIRE(added != present);
                REQUIRE(value == &set.value_at(index));
                if (added) {
                    keys.push_back(key);
                    values.push_back(step);
                }
            }
            REQUIRE(keys_of(set) == keys);
            REQUIRE(numbers(set.values()) == values);
            REQUIRE(Tracked::alive == keys.size());
            REQUIRE(set.memory_bytes() == resource.bytes());
        }
    }
    CHECK(Tracked::alive == 0);
    CHECK(resource.bytes() == 0);
}

TEST_CASE("a sparse set with few keys is small wherever they lie") {
    SparseSet<Tracked> set;
    CHECK(set.memory_bytes() == 0);
    for (const std::uint32_t key : {UINT32_MAX, UINT32_MAX - 1, UINT32_MAX - 2}) {
        set.try_emplace(key);
    }
    CHECK(set.memory_bytes() < 3500);
    set.try_emplace(0);
    set.try_emplace(1U << 31U);
    CHECK(set.memory_bytes() < 9000);
}

TEST_CASE("erasing from a sparse set can be undone in order without allocating") {
    SparseSet<Tracked> set;
    for (int i = 0; i < 100; ++i) {
        set.try_emplace(i * 1000, i);
    }
    const Keys before = keys_of(set);
    std::vector<std::uint32_t> positions(100);
    const std::size_t allocations = allocations_in([&] {
        for (int i = 0; i < 100; ++i) {
            positions[i] = *set.index_of(i * 1000);
            set.erase(i * 1000);
        }
        for (int i = 99; i >= 0; --i) {
            set.try_emplace(i * 1000, i);
            set.swap_positions(positions[i], set.size() - 1);
        }
    });
    CHECK(allocations == 0);
    CHECK(keys_of(set) == before);
}

TEST_CASE("shrinking an emptied sparse set frees nearly everything") {
    SparseSet<Tracked> set;
    const std::size_t allocations = allocations_in([&] {
        for (std::uint32_t key = 0; key < 100'000; ++key) {
            set.try_emplace(key);
            set.shrink_to_fit();
        }
    });
    CHECK(allocations < 500);
    set.clear();
    CHECK_FALSE(set.contains(5));
    set.shrink_to_fit();
    CHECK(set.memory_bytes() < 3500);
}

TEST_CASE("a key that comes and goes between shrinks stops allocating") {
    const std::uint32_t others = GENERATE(0, 4, 64);
    SparseSet<Tracked> set;
    for (std::uint32_t key = 0; key < others; ++key) {
        set.try_emplace(key);
    }
    const auto toggle = [&] {
        set.try_emplace(1'000'000);
        set.shrink_to_fit();
        set.erase(1'000'000);
        set.shrink_to_fit();
    };
    toggle();
    CHECK(allocations_in(toggle) == 0);
}

TEST_CASE("a sparse set shrinks to the room that is asked for but never below its values") {
    SparseSet<std::uint32_t> set;
    set.reserve(1000);
    for (std::uint32_t key = 0; key < 100; ++key) {
        set.try_emplace(key, 2 * key);
    }
    set.shrink_to(300);
    CHECK(set.capacity() == 300);
    set.shrink_to(500);
    CHECK(set.capacity() == 300);
    set.shrink_to(0);
    CHECK(set.capacity() == 100);
    CHECK(*set.find(99) == 198);
}

TEST_CASE("shrinking a sparse set tolerates allocation failure") {
    const std::size_t allowed = GENERATE(0, 1);
    Texts set = at_capacity();
    set.reserve(1000);
    {
        const FailingAllocation failing(allowed);
        set.shrink_to_fit();
    }
    CHECK(set.capacity() == 1000);
    CHECK(*set.find(1) == long_text(1));
}

TEST_CASE("a sparse set can be given its own value as it grows") {
    Texts set = at_capacity();
    CHECK(*set.try_emplace(99, set.value_at(0)).first == long_text(0));
}

TEST_CASE("a sparse set is a value and survives allocation failure") {
    const auto contents = [](const Texts& set) {
        return std::pair(texts(set.values()), set.index_of(UINT32_MAX));
    };
    const auto add = [](Texts& set) { set.try_emplace(UINT32_MAX, 40, 'x'); };
    check_value_semantics(at_capacity, add, contents);
    check_strong_guarantee(at_capacity, add, contents);
}

}  // namespace ecsd::test::sparse_set_test
