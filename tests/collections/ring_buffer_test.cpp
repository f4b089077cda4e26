#include <cstdint>
#include <deque>
#include <string>
#include <utility>

#include <ecsd/ring_buffer.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::ring_buffer_test {

using Texts = RingBuffer<std::string>;

Texts wrapped() {
    Texts ring(3);
    for (std::size_t i = 0; i < 4; ++i) {
        ring.push(long_text(i));
    }
    return ring;
}

TEST_CASE("a ring buffer behaves like a bounded deque and never allocates") {
    const std::size_t capacity = GENERATE(0, 1, 5, 8);
    Random random(capacity);
    {
        RingBuffer<Tracked> ring(capacity);
        std::deque<int> model;
        std::uint64_t overwritten = 0;
        for (int step = 0; step < 1500; ++step) {
            if (random.one_in(100)) {
                ring.clear();
                model.clear();
            } else if (random.one_in(3) && !model.empty()) {
                REQUIRE(ring.front() == model.front());
                REQUIRE(ring.back() == model.back());
                ring.pop_front();
                model.pop_front();
            } else if (random.one_in(3)) {
                const bool fits = model.size() < capacity;
                REQUIRE(ring.try_push(Tracked(step)) == fits);
                if (fits) {
                    model.push_back(step);
                }
            } else {
                REQUIRE(allocations_in([&] { ring.push(Tracked(step)); }) == 0);
                model.push_back(step);
                if (model.size() > capacity) {
                    model.pop_front();
                    ++overwritten;
                }
            }
            REQUIRE(numbers(ring) == numbers(model));
            REQUIRE(ring.full() == (model.size() == capacity));
            REQUIRE(ring.overwritten() == overwritten);
            REQUIRE(Tracked::alive == model.size());
        }
    }
    CHECK(Tracked::alive == 0);
}

TEST_CASE("a refused push leaves its value with the caller") {
    Texts ring = wrapped();
    std::string value = long_text(9);
    const bool pushed = ring.try_push(std::move(value));
    REQUIRE_FALSE(pushed);
    CHECK(value == long_text(9));  // NOLINT(bugprone-use-after-move): the promise under test.
}

TEST_CASE("a full ring buffer can be given the value that it overwrites") {
    Texts ring = wrapped();
    ring.push(ring.front());
    CHECK(ring.back() == long_text(1));
}

TEST_CASE("a ring buffer is a value and survives allocation failure") {
    const std::string value = long_text(9);
    const auto push = [&](Texts& ring) { ring.push(value); };
    const auto contents = [](const Texts& ring) {
        return std::pair(texts(ring), ring.overwritten());
    };
    check_value_semantics(wrapped, push, contents);
    check_strong_guarantee(wrapped, push, contents);
}

}  // namespace ecsd::test::ring_buffer_test
