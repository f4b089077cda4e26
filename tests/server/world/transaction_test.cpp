#include <array>
#include <string>

#include "server/world/test_world.hpp"
#include "support/allocations.hpp"
#include "support/random.hpp"
#include "world/state_hash.hpp"

namespace ecsd::world::transaction_test {

using T = TestWorld;

/// The slots of every table, sparse set and name, in their own orders.
std::vector<std::uint32_t> all_orders(const World& world) {
    std::vector<std::uint32_t> slots;
    const auto add = [&](std::span<const std::uint32_t> more) {
        slots.insert(slots.end(), more.begin(), more.end());
    };
    auto work = Budget::unlimited();
    query::Filter(world).for_each_run(work, [&](const Run& run) {
        add({run.table->slots(run.row), run.count});
        return true;
    });
    add(world.sparse().find(T::sparse_number)->slots());
    add(world.sparse().find(T::sparse_mark)->slots());
    add(world.names().slots());
    return slots;
}

/// Makes random changes of every kind, to runs of entities and to scattered ones.
void churn(TestWorld& test, Transaction& transaction, test::Random& random, int& serial) {
    const auto planned = test.next_handles(2500);
    auto unspawned = std::span{planned};
    for (int step = 0; step < 12; ++step) {
        std::vector<Entity> some;
        const auto odds = random.pick(std::array{1U, 2U, 50U});
        const auto from = random.below(test.world.entities().slot_count() + 1);
        test.world.entities().for_each([&](Entity entity, Location) {
            if (entity.slot >= from && random.one_in(odds)) {
                some.push_back(entity);
            }
        });
        const std::array number{random.bits()};
        const std::array kinds{numbers(T::number, number), marks(T::mark),
                               numbers(T::sparse_number, number), marks(T::sparse_mark)};
        const std::array values{random.pick(kinds), random.pick(kinds)};
        switch (random.below(7)) {
            case 0:
            case 1: {
                const auto count = random.below(unspawned.size() / 2 + 1);
                transaction.spawn(unspawned.first(count), values);
                unspawned = unspawned.subspan(count);
                break;
            }
            case 2:
                transaction.set(some, values);
                break;
            case 3:
                transaction.remove(some, std::array{values[0].component});
                break;
            case 4:
                transaction.despawn(some);
                break;
            case 5:
                for (const Entity entity : some) {
                    transaction.rename(entity, random.one_in(3) ? "" : std::to_string(++serial));
                }
                break;
            default: {
                const auto name = "late.Tag" + std::to_string(++serial);
                const auto defined = transaction.define(model::tag(name, random.one_in(2)));
                transaction.set(some, std::array{marks(defined->component->id)});
            }
        }
    }
}

TEST_CASE("rolling back allocates nothing and restores every order") {
    TestWorld test;
    test::Random random(5);
    int serial = 0;
    for (int round = 0; round < 8; ++round) {
        CAPTURE(round);
        test.commit([&](Transaction& transaction) { churn(test, transaction, random, serial); });
        const auto hash = state_hash(test.world);
        const auto orders = all_orders(test.world);
        const auto next = test.next_handles(3000);
        {
            Transaction transaction(test.world, test.limits);
            churn(test, transaction, random, serial);
            REQUIRE(transaction.changed());
            const auto before = test::allocation_count();
            transaction.roll_back();
            const auto allocations = test::allocation_count() - before;
            REQUIRE(allocations == 0);
        }
        test.world.validate();
        REQUIRE(state_hash(test.world) == hash);
        REQUIRE((all_orders(test.world) == orders));
        REQUIRE((test.next_handles(3000) == next));
    }
}

TEST_CASE("a transaction that is dropped rolls back and frees what it took") {
    TestWorld test;
    const std::array<std::uint64_t, 1> seven{7};
    {
        Transaction transaction(test.world, test.limits);
        transaction.spawn(test.next_handles(20'000),
                          std::array{numbers(T::number, seven), marks(T::sparse_mark)});
        REQUIRE(test.memory.used_bytes() > 500'000);
    }
    CHECK(test.world.entities().slot_count() == 0);
    CHECK(test.world.tables().empty());
    CHECK(test.memory.used_bytes() < 16'000);
}

TEST_CASE("a transaction spawns exactly the handles that it is given") {
    TestWorld test;
    const std::vector<Entity> given{{5000, 7}, {2, 1}};
    test.commit([&](Transaction& transaction) { transaction.spawn(given, {}); });
    test.world.validate();

    CHECK(test.world.entities().contains(given[0]));
    CHECK(test.world.entities().contains(given[1]));
    CHECK(test.world.entities().size() == 2);
}

TEST_CASE("a transaction lists each despawned entity once and in order") {
    TestWorld test;
    const auto all = test.spawn(4, {});
    Transaction transaction(test.world, test.limits);
    CHECK(transaction.despawn(std::array{all[2], all[3], all[2], all[0]}) == 3);

    std::vector<Entity> listed;
    transaction.for_each_despawned([&](Entity entity, DespawnCause) { listed.push_back(entity); });
    CHECK(listed == std::vector{all[2], all[3], all[0]});
}

TEST_CASE("rolling back a spawn that passed over generations restores the slots' own") {
    TestWorld test;
    test.despawn(test.spawn(2, {}));
    {
        Transaction transaction(test.world, test.limits);
        transaction.spawn(std::array{Entity{0, 3}, Entity{1, 101}, Entity{2, 101}}, {});
    }
    CHECK(test.next_handles(3) == std::vector<Entity>{{0, 3}, {1, 3}, {2, 1}});
    CHECK(test.world.entities().slot_count() == 2);
}

}  // namespace ecsd::world::transaction_test
