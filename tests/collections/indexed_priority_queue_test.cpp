#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <ecsd/indexed_priority_queue.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::indexed_priority_queue_test {

using Texts = IndexedPriorityQueue<std::string>;

TEST_CASE("an indexed priority queue yields the least priority and then the least id") {
    Random random(GENERATE(1, 2, 3));
    {
        IndexedPriorityQueue<Tracked> queue;
        std::map<std::uint32_t, int> model;
        for (int step = 0; step < 4000; ++step) {
            const std::uint32_t id = random.below(100U);
            const int priority = random.below(30);
            const bool queued = model.contains(id);
            REQUIRE(queue.contains(id) == queued);
            if (random.one_in(50)) {
                queue.shrink_to_fit();
            } else if (random.one_in(6) && !model.empty()) {
                const auto least = std::ranges::min_element(
                    model, {}, [](const auto& entry) { return entry.second; });
                REQUIRE(queue.top().id == least->first);
                REQUIRE(queue.pop().priority == least->second);
                model.erase(least);
            } else if (random.one_in(5)) {
                REQUIRE(queue.erase(id) == queued);
                model.erase(id);
            } else if (random.one_in(4)) {
                const bool lower = queued && priority < model[id];
                REQUIRE(queue.decrease(id, Tracked(priority)) == lower);
                if (lower) {
                    model[id] = priority;
                }
            } else {
                queue.set(id, Tracked(priority));
                model[id] = priority;
                REQUIRE(*queue.find(id) == priority);
            }
            REQUIRE(queue.size() == model.size());
            REQUIRE(Tracked::alive == model.size());
        }
    }
    CHECK(Tracked::alive == 0);
}

TEST_CASE("emptying and refilling a priority queue does not allocate") {
    IndexedPriorityQueue<Tracked> queue;
    const auto fill = [&] {
        for (int id = 0; id < 100; ++id) {
            queue.set(id * 3, Tracked(id % 7));
        }
    };
    fill();
    const std::size_t allocations = allocations_in([&] {
        while (!queue.empty()) {
            queue.pop();
        }
        fill();
    });
    CHECK(allocations == 0);
}

TEST_CASE("a priority queue is a value and survives allocation failure") {
    const auto make = [] {
        Texts queue;
        queue.set(1, long_text(5));
        return queue;
    };
    const auto contents = [](const Texts& queue) {
        std::map<std::uint32_t, std::string> entries;
        for (const auto& [id, priority] : queue) {
            entries[id] = priority;
        }
        return std::pair(entries, queue.contains(50));
    };
    const auto add = [](Texts& queue) { queue.set(50, long_text(2)); };
    check_value_semantics(make, add, contents);
    check_strong_guarantee(make, add, contents);
}

}  // namespace ecsd::test::indexed_priority_queue_test
