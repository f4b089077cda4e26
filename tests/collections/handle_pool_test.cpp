#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <ecsd/handle_pool.hpp>

#include "collections/elements.hpp"
#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::handle_pool_test {

using Pool = HandlePool<Tracked, int>;
using Id = Handle<int>;
using Texts = HandlePool<std::string, int>;

std::vector<Id> next_handles(const Pool& pool, std::size_t count) {
    std::vector<Id> handles(count);
    pool.peek(handles);
    return handles;
}

template <class Value, class AnyPool>
std::map<Id, Value> contents(const AnyPool& pool) {
    std::map<Id, Value> live;
    pool.for_each([&](Id handle, const auto& value) { live.emplace(handle, value); });
    return live;
}

TEST_CASE("a handle pool behaves like a map and issues the lowest free slot") {
    Random random(GENERATE(1, 2, 3));
    {
        Pool pool;
        std::map<Id, int> model;
        std::vector<Id> issued;
        std::map<std::uint32_t, std::uint32_t> free_generations;
        std::uint32_t slots = 0;
        for (int step = 0; step < 3000; ++step) {
            if (!issued.empty() && !random.one_in(3)) {
                const Id handle = random.pick(issued);
                const bool live = model.erase(handle) == 1;
                REQUIRE(pool.contains(handle) == live);
                REQUIRE(pool.erase(handle) == live);
                if (live) {
                    free_generations[handle.slot] = handle.generation + 1;
                }
            } else {
                for (const Id peeked : next_handles(pool, random.below(3U))) {
                    if (free_generations.empty()) {
                        free_generations[slots++] = 0;
                    }
                    const auto lowest = free_generations.extract(free_generations.begin());
                    REQUIRE(peeked == Id{lowest.key(), lowest.mapped() + 1});
                    REQUIRE(pool.emplace(step) == peeked);
                    issued.push_back(peeked);
                    model[peeked] = step;
                }
            }
            REQUIRE(pool.size() == model.size());
            REQUIRE(Tracked::alive == model.size());
        }
        CHECK(contents<int>(pool) == model);
        CHECK(pool.slot_count() == slots);
    }
    CHECK(Tracked::alive == 0);
}

TEST_CASE("a forged even generation does not reach a freed slot") {
    Pool pool;
    pool.erase(pool.emplace(1));
    REQUIRE(pool.generation(0) == 2);

    CHECK(pool.find({0, 2}) == nullptr);
    CHECK_FALSE(pool.erase({0, 2}));
}

TEST_CASE("null and out-of-range handles find nothing") {
    Pool pool;
    pool.insert_at({1, 1}, Tracked(1));
    CHECK(pool.find({}) == nullptr);
    CHECK(pool.find({2, 1}) == nullptr);
    CHECK(pool.find({UINT32_MAX, 1}) == nullptr);
    CHECK(pool.generation(UINT32_MAX) == 0);
}

TEST_CASE("a slot is retired before its generation wraps") {
    Pool pool;
    pool.insert_at({0, 0xFFFF'FFFB}, Tracked(1));
    pool.erase({0, 0xFFFF'FFFB});
    const Id last = pool.emplace(2);
    REQUIRE(last == Id{0, 0xFFFF'FFFD});
    pool.erase(last);

    CHECK(pool.generation(0) == 0xFFFF'FFFE);
    CHECK(pool.emplace(3) == Id{1, 1});
    CHECK_THAT(abort_message([&] { pool.insert_at({0, 0xFFFF'FFFF}, Tracked(4)); }),
               contains("can still issue"));

    pool.undo_erase(last, Tracked(2));
    CHECK(*pool.find(last) == 2);
    pool.undo_insert(last);
    CHECK(pool.emplace(5) == last);
}

TEST_CASE("clearing a pool leaves its handles stale") {
    Pool pool;
    pool.emplace(1);
    pool.clear();
    CHECK(pool.empty());
    CHECK(pool.emplace(2) == Id{0, 3});
}

TEST_CASE("insert_at frees the slots that it skips and its undo drops them") {
    Pool pool;
    pool.emplace(0);
    pool.insert_at({3, 1}, Tracked(3));
    CHECK(next_handles(pool, 3) == std::vector<Id>{{1, 1}, {2, 1}, {4, 1}});

    pool.undo_insert({3, 1});
    CHECK(pool.slot_count() == 1);
    CHECK(next_handles(pool, 4) == std::vector<Id>{{1, 1}, {2, 1}, {3, 1}, {4, 1}});
}

TEST_CASE("insert_at of many handles does what it does for each in turn") {
    Random random(GENERATE(1, 2, 3));
    HandlePool<int> at_once;
    HandlePool<int> in_turn;
    for (int round = 0; round < 6; ++round) {
        std::vector<Id> handles(random.below(2500));
        in_turn.peek(handles);
        std::erase_if(handles, [&](Id) { return random.one_in(700); });
        for (Id& handle : handles) {
            handle.generation += random.one_in(50) ? 2 : 0;
            in_turn.insert_at(handle, round);
        }
        at_once.insert_at(handles, round);
        for (const Id handle : handles) {
            if (random.one_in(100)) {
                REQUIRE(in_turn.erase(handle));
                REQUIRE(at_once.erase(handle));
            }
        }
        REQUIRE(contents<int>(at_once) == contents<int>(in_turn));
        REQUIRE(at_once.size() == in_turn.size());
        REQUIRE(at_once.insert(0) == in_turn.insert(0));
    }
}

TEST_CASE("insert_at aborts on a live slot or a used or even generation") {
    Pool pool;
    pool.emplace(0);
    pool.erase(pool.emplace(1));
    const Id handle = GENERATE(Id{0, 3}, Id{1, 1}, Id{1, 4});
    CHECK_THAT(abort_message([&] { pool.insert_at(handle, Tracked(2)); }), contains("insert_at"));
}

TEST_CASE("undoing in reverse restores a pool without allocating") {
    Random random(GENERATE(1, 2, 3));
    Pool pool;
    for (int i = 0; i < 1000; ++i) {
        pool.emplace(i);
    }
    for (int i = 0; i < 300; ++i) {
        pool.erase({random.below(1000U), 1});
    }
    const auto values = contents<int>(pool);
    const auto upcoming = next_handles(pool, 2000);

    constexpr int inserted = -2;
    std::vector<std::pair<Id, int>> undo;
    for (int step = 0; step < 3000; ++step) {
        const Id handle = pool.handle_at(random.below(pool.slot_count()));
        if (random.one_in(3) && pool.contains(handle)) {
            undo.emplace_back(handle, pool.at_slot(handle.slot));
            REQUIRE(allocations_in([&] { pool.erase(handle); }) == 0);
        } else {
            undo.emplace_back(pool.emplace(step), inserted);
        }
    }
    const std::size_t allocations = allocations_in([&] {
        for (; !undo.empty(); undo.pop_back()) {
            const auto [handle, value] = undo.back();
            value == inserted ? pool.undo_insert(handle) : pool.undo_erase(handle, Tracked(value));
        }
    });
    CHECK(allocations == 0);
    CHECK(pool.slot_count() == 1000);
    CHECK(contents<int>(pool) == values);
    CHECK(next_handles(pool, 2000) == upcoming);
}

TEST_CASE("a slot for a four-byte value takes eight bytes of the resource") {
    CountingResource resource;
    HandlePool<std::uint32_t> pool(&resource);
    CHECK(pool.memory_bytes() == 0);
    pool.reserve(4096);
    CHECK(resource.bytes() == std::size_t{4096} * 8);
    pool.shrink_to_fit();
    CHECK(pool.memory_bytes() == 0);
}

TEST_CASE("the free-slot bitmap finds the next bit across all its layers") {
    constexpr std::size_t bits = 100'000'000;
    Random random(1);
    detail::LayeredBitmap bitmap;
    std::set<std::size_t> model;
    for (std::size_t step = 0; step < 5000; ++step) {
        const std::size_t limit = std::min(bits, (step + 1) * 100'000);
        bitmap.reserve(limit);
        if (model.size() > random.below(8U)) {
            const std::size_t bit = random.pick(model);
            bitmap.reset(bit);
            model.erase(bit);
        } else {
            const std::size_t bit = random.below(limit) >> random.below(2U) * random.below(24U);
            bitmap.set(bit);
            model.insert(bit);
        }
        std::size_t from = 0;
        for (const std::size_t bit : model) {
            REQUIRE(bitmap.next(from) == bit);
            from = bit + 1;
        }
        REQUIRE(bitmap.next(from) == detail::LayeredBitmap::none);
    }
}

TEST_CASE("a handle pool is a value and survives allocation failure") {
    const auto make = [] {
        Texts pool;
        pool.insert_at({2, 5}, long_text(2));
        return pool;
    };
    const auto state = [](const Texts& pool) {
        std::vector<Id> upcoming(4);
        pool.peek(upcoming);
        return std::tuple(contents<std::string>(pool), upcoming, pool.size(), pool.slot_count());
    };
    check_value_semantics(make, [](Texts& pool) { pool.insert(long_text(0)); }, state);
    check_strong_guarantee(make, [](Texts& pool) { pool.emplace(pool.at_slot(2)); }, state);
    check_strong_guarantee(
        make, [](Texts& pool) { pool.insert_at({5000, 1}, long_text(1)); }, state);
}

}  // namespace ecsd::test::handle_pool_test
