#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::flat_hash_map_test {

using Numbers = FlatHashMap<std::uint64_t, std::uint64_t>;
using Texts = FlatHashMap<std::string, std::string>;

struct FewHashes {
    std::size_t operator()(int key) const noexcept { return static_cast<std::size_t>(key % 7); }
};

template <class K, class V, class Range>
std::map<K, V> sorted(const Range& range) {
    std::map<K, V> entries;
    for (const auto [key, value] : range) {
        REQUIRE(entries.emplace(key, value).second);
    }
    return entries;
}

/// The longest run of full slots, which bounds every probe. Inline values reveal their slots.
std::size_t longest_run(const Numbers& map) {
    std::vector<std::uintptr_t> addresses;
    for (const auto [key, value] : map) {
        addresses.push_back(reinterpret_cast<std::uintptr_t>(&value));
    }
    std::ranges::sort(addresses);
    const std::size_t slot_bytes = map.memory_bytes() / map.capacity() - sizeof(std::uint32_t);
    std::size_t longest = 1;
    for (std::size_t i = 1, run = 1; i < addresses.size(); ++i) {
        run = addresses[i] - addresses[i - 1] == slot_bytes ? run + 1 : 1;
        longest = std::max(longest, run);
    }
    return longest;
}

/// The first keys that land in the last slot of an otherwise empty map.
std::vector<std::uint64_t> keys_of_the_last_slot(std::size_t count) {
    Numbers map;
    std::map<const std::uint64_t*, std::vector<std::uint64_t>> keys_by_slot;
    for (std::uint64_t key = 0; key < 2000; ++key) {
        keys_by_slot[&map[key]].push_back(key);
        map.erase(key);
    }
    REQUIRE(keys_by_slot.size() == map.capacity());
    const auto& keys = keys_by_slot.rbegin()->second;
    REQUIRE(keys.size() >= count);
    return {keys.data(), keys.data() + count};
}

Texts about_to_grow() {
    Texts map;
    for (std::size_t i = 0; i < 48; ++i) {
        map[i < 2 ? long_text(i) : std::to_string(i)] = i < 2 ? long_text(i + 100) : "short";
    }
    return map;
}

TEMPLATE_TEST_CASE("a flat hash map behaves like a map", "", (FlatHashMap<int, int>),
                   (FlatHashMap<Tracked, Tracked, FewHashes>)) {
    using Key = TestType::key_type;
    Random random(GENERATE(1, 2, 3));
    {
        TestType map;
        std::map<int, int> model;
        for (int step = 0; step < 4000; ++step) {
            const int key = random.below(200);
            const bool present = model.contains(key);
            REQUIRE(map.contains(Key(key)) == present);
            if (random.one_in(1000)) {
                map.clear();
                model.clear();
            } else if (random.one_in(100)) {
                random.one_in(2) ? map.shrink_to_fit() : map.reserve(random.below(500U));
                REQUIRE(sorted<int, int>(map) == model);
            } else if (random.one_in(3)) {
                REQUIRE(map.erase(Key(key)) == present);
                model.erase(key);
            } else if (random.one_in(3)) {
                REQUIRE(map.try_update(Key(key), Key(step)) == present);
                if (present) {
                    model[key] = step;
                }
            } else if (random.one_in(3)) {
                REQUIRE(map[Key(key)] == model[key]);
            } else {
                const auto [value, added] = map.try_emplace(Key(key), step);
                REQUIRE(added != present);
                REQUIRE(value == map.find(Key(key)));
                REQUIRE(*value == model.try_emplace(key, step).first->second);
            }
            REQUIRE(map.size() == model.size());
        }
    }
    CHECK(Tracked::alive == 0);
}

TEST_CASE("a flat hash map starts at 64 slots and doubles past three quarters") {
    Numbers map;
    CHECK(map.memory_bytes() == 0);
    CHECK(map.find(1) == nullptr);
    for (std::uint64_t count = 1; count <= 97; ++count) {
        map[count];
        map[count];
        REQUIRE(map.capacity() == (count <= 48 ? 64 : count <= 96 ? 128 : 256));
    }
    map.reserve(769);
    CHECK(map.capacity() == 2048);
}

TEST_CASE("erasing shifts entries back across the end of the array") {
    const auto keys = keys_of_the_last_slot(3);
    Numbers map;
    const std::uint64_t* last_slot = map.try_emplace(keys[0], 0).first;
    const std::uint64_t* first_slot = map.try_emplace(keys[1], 1).first;
    map.try_emplace(keys[2], 2);
    REQUIRE(first_slot < last_slot);

    SECTION("when the gap is before the end") {
        map.erase(keys[0]);
        CHECK(map.find(keys[1]) == last_slot);
        CHECK(map.find(keys[2]) == first_slot);
    }
    SECTION("when the gap is after the end") {
        map.erase(keys[1]);
        CHECK(map.find(keys[0]) == last_slot);
        CHECK(map.find(keys[2]) == first_slot);
    }
}

TEST_CASE("keys that are sequential or differ only in high bits do not cluster") {
    // At half load, random hashes give a longest run of about 35.
    for (unsigned shift = 0; shift <= 50; ++shift) {
        Numbers map;
        for (std::uint64_t i = 0; i < 8192; ++i) {
            map[i << shift];
        }
        INFO("shift " << shift);
        REQUIRE(longest_run(map) < 80);
    }
}

TEST_CASE("filling one map in the order of another does not cluster") {
    const std::uint64_t count = GENERATE(25'000, 36'000, 49'000);
    Numbers source;
    for (std::uint64_t key = 0; key < count; ++key) {
        source[key];
    }
    Numbers target;
    for (const auto [key, value] : source) {
        target[key] = value;
        if (target.size() == target.capacity() / 4 * 3) {
            REQUIRE(longest_run(target) < 500);
        }
    }
}

TEST_CASE("partitions share out every entry exactly once") {
    const std::size_t parts = GENERATE(1, 3, 7, 5000);
    const std::uint64_t count = GENERATE(0, 1000);
    Numbers map;
    for (std::uint64_t key = 0; key < count; ++key) {
        map[key];
    }
    for (std::size_t i = 0; i < parts; ++i) {
        std::size_t share = 0;
        for (const auto [key, visits] : map.partition(i, parts)) {
            ++visits;
            ++share;
        }
        REQUIRE(share <= 2 * count / parts + 1);
    }
    for (std::uint64_t key = 0; key < count; ++key) {
        REQUIRE(map[key] == 1);
    }
}

TEST_CASE("string keys are looked up by view without allocating") {
    Texts map = about_to_grow();
    const std::string key = long_text(1);
    const std::string_view view = key;
    bool all_found = false;
    const std::size_t allocations = allocations_in([&] {
        all_found = map.find(view) != nullptr && !map.try_emplace(view).second &&
                    !map[view].empty() && map.erase(view);
    });
    CHECK(allocations == 0);
    CHECK(all_found);
}

TEST_CASE("erasing and re-adding keys of a full flat hash map does not allocate") {
    Numbers map;
    for (std::uint64_t key = 0; key < 96; ++key) {
        map[key];
    }
    const std::size_t allocations = allocations_in([&] {
        for (std::uint64_t key = 0; key < 96; ++key) {
            map.erase(key);
        }
        for (std::uint64_t key = 0; key < 96; ++key) {
            map[key];
        }
    });
    CHECK(allocations == 0);
}

TEST_CASE("a flat hash map can be given its own values as it grows") {
    Texts map = about_to_grow();
    map.try_emplace(*map.find(long_text(0)), *map.find(long_text(1)));
    REQUIRE(map.capacity() == 128);
    CHECK(map[long_text(100)] == long_text(101));
}

TEST_CASE("a flat hash map is a value and survives allocation failure") {
    const std::string key = long_text(7);
    const auto add = [&](Texts& map) { map.try_emplace(key, 40, 'x'); };
    const auto contents = [](const Texts& map) {
        return std::pair(sorted<std::string, std::string>(map), map.size());
    };
    check_value_semantics(about_to_grow, add, contents);
    check_strong_guarantee(about_to_grow, add, contents);
}

}  // namespace ecsd::test::flat_hash_map_test
