#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <type_traits>
#include <vector>

#include "bench/harness/fresh_heap.hpp"
#include "bench/harness/timing.hpp"

namespace bench {

/// Random keys. The value of each is its complement.
struct MapKeys {
    explicit MapKeys(std::size_t count) : inserted(count) {
        // NOLINTNEXTLINE(bugprone-random-generator-seed): runs are to be alike.
        std::mt19937_64 random(1);
        std::ranges::generate(inserted, std::ref(random));
        sought = inserted;
        std::ranges::shuffle(sought, random);
    }

    std::vector<std::uint64_t> inserted;
    /// The same keys in another order.
    std::vector<std::uint64_t> sought;
};

struct MapTimes {
    Seconds insert;
    Seconds find;
};

/// Fills a new map, with its own default hash, and then finds every key and checks its value.
template <class Map>
MapTimes time_map(const MapKeys& keys, bool reserve) {
    freshen_heap();
    Map map;
    const auto insert = time_of([&] {
        if (reserve) {
            map.reserve(keys.inserted.size());
        }
        for (const auto key : keys.inserted) {
            map.try_emplace(key, ~key);
        }
    });
    std::size_t right = 0;
    const auto find = time_of([&] {
        std::size_t count = 0;
        for (const auto key : keys.sought) {
            const auto found = map.find(key);
            if constexpr (std::is_pointer_v<decltype(found)>) {
                count += found != nullptr && *found == ~key ? 1 : 0;
            } else {
                count += found != map.end() && found->second == ~key ? 1 : 0;
            }
        }
        right = count;
    });
    check_answer(right == keys.sought.size(), "a hash map");
    return {insert, find};
}

}  // namespace bench
