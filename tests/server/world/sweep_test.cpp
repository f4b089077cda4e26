#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "base/raw_bytes.hpp"
#include "query/kernels/interval_sweep.hpp"
#include "server/world/test_world.hpp"
#include "support/random.hpp"
#include "types/field.hpp"
#include "world/state_hash.hpp"

namespace ecsd::world::sweep_test {

using T = TestWorld;

/// Long stretches of slots and of rows, which break at different places.
std::vector<Entity> fill(TestWorld& test, test::Random& random) {
    const std::array zero{std::uint64_t{0}};
    test.spawn(random.below(700), {marks(T::mark)});
    auto all = test.spawn(3000, {numbers(T::number, zero)});
    for (int i = 0; i < 4; ++i) {
        Entity& victim = all[random.below(all.size())];
        test.despawn({&victim, 1});
        victim = test.spawn(1, {numbers(T::number, zero)}).front();
    }
    return all;
}

std::uint32_t run_by_hand(const World& world, std::span<const Entity> list) {
    const Run first = world.row_of(list[0].slot);
    std::uint32_t count = 1;
    while (count < list.size() && (first.row + count) % chunk_rows != 0 &&
           world.entities().contains(list[count]) &&
           world.row_of(list[count].slot).table == first.table &&
           world.row_of(list[count].slot).row == first.row + count) {
        ++count;
    }
    return count;
}

TEST_CASE("a sweep over handles sees one wrong handle anywhere in a long stretch") {
    test::Random random(GENERATE(1, 2, 3));
    TestWorld test;
    auto all = fill(test, random);
    const Entity gone = all[random.below(all.size())];
    test.despawn({&gone, 1});
    const auto& pool = test.world.entities();

    for (int round = 0; round < 600; ++round) {
        const auto first = random.below(all.size());
        const auto part = std::span{all}.subspan(first, 1 + random.below(all.size() - first));
        std::vector list(part.begin(), part.begin() + std::min(std::ssize(part), 1200L));
        // Equal to its slot's generation, but even.
        std::ranges::replace(list, gone, Entity{gone.slot, gone.generation + random.below(2U)});
        Entity& odd_one = list[random.below(list.size())];
        odd_one = random.pick(std::array{
            odd_one, odd_one, random.pick(all), Entity{odd_one.slot, odd_one.generation + 2},
            Entity{odd_one.slot + 1, odd_one.generation}, Entity{UINT32_MAX, 1}});

        REQUIRE(test.world.all_live(list) ==
                std::ranges::all_of(list, [&](Entity entity) { return pool.contains(entity); }));
        if (pool.contains(list[0])) {
            const Run run = test.world.first_run(list);
            REQUIRE(run.count == run_by_hand(test.world, list));
            std::vector<Entity> handles(run.count);
            test.world.handles_of(run, handles.data());
            REQUIRE(std::ranges::equal(handles, std::span{list}.first(run.count)));
        }
    }
}

TEST_CASE("rows give their own handles when only their first and last slots are in order") {
    TestWorld test;
    auto order = test.next_handles(200);
    std::swap(order[70], order[130]);
    test.commit([&](Transaction& change) { change.spawn(order, std::array{marks(T::mark)}); });

    std::vector<Entity> handles(order.size());
    test.world.handles_of(test.world.first_run(order), handles.data());
    CHECK(handles == order);
}

TEST_CASE("scattered writes keep the last value of each entity, and roll back to the first") {
    test::Random random(GENERATE(1, 2, 3));
    TestWorld test;
    auto all = fill(test, random);
    all.resize(400);
    std::vector<Entity> targets(1000);
    std::ranges::generate(targets, [&] { return random.pick(all); });
    // It has to move to another table, part of the way through.
    targets[random.below(targets.size())] = test.spawn(1, {marks(T::mark)}).front();
    std::vector<std::uint64_t> values(targets.size());
    std::iota(values.begin(), values.end(), 1);
    const auto before = state_hash(test.world);
    {
        Transaction transaction(test.world, test.limits);
        transaction.set(targets, std::array{numbers(T::number, values)});
        std::map<std::uint32_t, std::uint64_t> last;
        for (std::size_t i = 0; i < targets.size(); ++i) {
            last[targets[i].slot] = values[i];
        }
        for (const auto& [slot, value] : last) {
            REQUIRE(load<std::uint64_t>(test.world.cell(slot, T::number)) == value);
        }
    }
    CHECK(state_hash(test.world) == before);
}

TEST_CASE("an interval is swept alike at every stride and length") {
    test::Random random(1);
    std::vector<std::byte> bytes(chunk_rows * std::size_t{24});
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random.bits()); });
    for (int round = 0; round < 300; ++round) {
        const auto type = random.pick(
            std::array{FieldType::float32, FieldType::int32, FieldType::uint32, FieldType::int16});
        const std::size_t stride = 4 * (1 + random.below(6UL));
        const query::Interval interval{random.bits(), random.bits(), random.one_in(2)};
        std::vector<std::uint8_t> found(random.below(chunk_rows + 1));
        // The last number ends where the memory does.
        const auto* first = bytes.data() + bytes.size() - found.size() * stride + stride - 4;
        query::sweep_interval(type, interval, first, stride, found);

        std::vector<std::uint8_t> expected(found.size());
        visit_number(type, [&]<class Number>(Number) {
            for (std::size_t i = 0; i < expected.size(); ++i) {
                const auto number = load<Number>(first + i * stride);
                expected[i] = (load<Number>(&interval.low) <= number &&
                               number <= load<Number>(&interval.high)) != interval.outside;
            }
        });
        REQUIRE(found == expected);
    }
}

}  // namespace ecsd::world::sweep_test
