#include <array>
#include <numeric>
#include <string>

#include "base/raw_bytes.hpp"
#include "server/world/test_world.hpp"
#include "support/optimised.hpp"

namespace ecsd::world::world_test {

using T = TestWorld;

constexpr std::uint32_t crowd = test::if_optimised(10'000'000, 300'000);

constexpr std::array<std::uint64_t, 1> seven{7};

std::uint64_t number_of(const World& world, Entity entity, ComponentId component) {
    const auto* bytes = world.cell(entity.slot, component);
    return bytes != nullptr ? load<std::uint64_t>(bytes) : UINT64_MAX;
}

TEST_CASE("a world holds 4096 component types") {
    constexpr std::uint64_t count = 4096;
    TestWorld test;
    std::vector<std::uint64_t> serials(count);
    std::iota(serials.begin(), serials.end(), 0);
    std::vector<Values> all;
    test.commit([&](Transaction& transaction) {
        for (const auto& serial : serials) {
            const auto defined = transaction.define(model::value(
                "Type" + std::to_string(serial), {{"n", FieldType::uint64}}, serial % 4 == 0));
            all.push_back(numbers(defined->component->id, {&serial, 1}));
        }
    });
    const auto hoarder = test.spawn(1, all).front();
    std::size_t wrong = 0;
    for (const auto serial : serials) {
        const auto component = all[serial].component;
        const auto owner = test.spawn(1, {all[serial]}).front();
        wrong += number_of(test.world, owner, component) != serial ||
                 number_of(test.world, hoarder, component) != serial;
    }
    test.world.validate();

    CHECK(wrong == 0);
    CHECK(test.count_with(all.back().component) == 2);
    test.despawn({&hoarder, 1});
    CHECK(test.count_with(all.back().component) == 1);
    CHECK(test.count_with(all.front().component) == 1);
}

TEST_CASE("a world holds millions of entities at little more than their own bytes") {
    TestWorld test;
    std::vector<std::uint64_t> serials(crowd);
    std::iota(serials.begin(), serials.end(), 0);
    const auto all = test.spawn(crowd, {numbers(T::number, serials)});
    // A value, the row's slot number, and the slot's generation and location.
    CHECK(test.world.memory_bytes() < std::size_t{crowd} * (8 + 4 + 8 + 1));

    test.despawn(std::span{all}.subspan(1000, crowd / 2));
    test.world.validate();
    CHECK(test.count_with(T::number) == crowd / 2);
    std::size_t wrong = 0;
    test.world.entities().for_each([&](Entity entity, Location) {
        wrong += number_of(test.world, entity, T::number) != entity.slot;
    });
    CHECK(wrong == 0);
}

TEST_CASE("memory returns to the pool as tables and sparse sets and names empty") {
    constexpr std::size_t count = 30'000;
    TestWorld test(gibibyte);
    const auto fill = [&] {
        auto all = test.spawn(count, {numbers(T::number, seven), numbers(T::sparse_number, seven)});
        test.commit([&](Transaction& transaction) {
            for (const Entity entity : std::span{all}.first(count / 4)) {
                transaction.rename(entity, std::to_string(entity.slot));
            }
        });
        return all;
    };
    const auto all = fill();
    const auto full = test.memory.used_bytes();

    test.despawn(std::span{all}.last(count / 2));
    CHECK(test.memory.used_bytes() < full - count / 2 * 16);
    test.despawn(std::span{all}.first(count / 2));
    // Slots stay, since they remember their generations.
    const auto slot_bytes = test.world.entities().memory_bytes();
    CHECK(test.world.tables().empty());
    CHECK(test.memory.used_bytes() < slot_bytes + 24 * kibibyte);
    CHECK(test.world.memory_bytes() < slot_bytes + 24 * kibibyte);

    const auto idle = test.memory.idle_bytes();
    test.spawn(count, {numbers(T::number, seven)});
    CHECK(test.memory.idle_bytes() < idle - count * 8);
}

TEST_CASE("a sweep over handles notices the one that is out of step, wherever it lies") {
    TestWorld test;
    const auto live = test.spawn(700, {});
    const auto next = test.next_handles(700);
    REQUIRE(consecutive_handles(live) == live.size());
    REQUIRE(test.world.are_next_new(next));
    CHECK_FALSE(test.world.are_next_new(std::span{next}.subspan(1)));
    CHECK_FALSE(test.world.are_next_new(live));

    for (std::size_t place = 1; place < live.size(); ++place) {
        auto changed = next;
        (place % 2 == 0 ? changed[place].slot : changed[place].generation) += 2;
        REQUIRE(consecutive_handles(changed) == place);
        REQUIRE_FALSE(test.world.are_next_new(changed));

        std::vector scattered(live.rbegin(), live.rend());
        REQUIRE(test.world.all_live(scattered));
        scattered[place] = place % 2 == 0 ? next[place] : Entity{scattered[place].slot, 3};
        REQUIRE_FALSE(test.world.all_live(scattered));
    }
}

TEST_CASE("a table of few rows stays small even if it was once large") {
    TestWorld test;
    const auto table_bytes = [&](Entity entity) {
        return test.world.row_of(entity.slot).table->memory_bytes();
    };
    const auto first = test.spawn(2, {numbers(T::number, seven)}).front();
    CHECK(table_bytes(first) < kibibyte);

    const auto many = test.spawn(5000, {numbers(T::number, seven)});
    REQUIRE(table_bytes(first) > 50 * kibibyte);
    test.despawn(many);
    CHECK(table_bytes(first) < kibibyte);
    CHECK(number_of(test.world, first, T::number) == 7);
}

TEST_CASE("adding and removing a sparse component moves no row") {
    TestWorld test;
    const auto all = test.spawn(3, {marks(T::mark)});
    const auto location = *test.world.entities().find(all[0]);
    test.commit([&](Transaction& transaction) {
        transaction.set({all.data(), 1},
                        std::array{numbers(T::sparse_number, seven), marks(T::sparse_mark)});
        transaction.remove(all, std::array{T::sparse_mark});
    });

    CHECK(*test.world.entities().find(all[0]) == location);
    CHECK(test.count_with(T::sparse_number) == 1);
    CHECK(test.count_with(T::sparse_mark) == 0);
}

}  // namespace ecsd::world::world_test
