#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "server/commands/test_store.hpp"
#include "support/allocations.hpp"

namespace ecsd::model::compaction_test {

using test::Random;

/// Compacts however little there is to gain.
world::Compactor::Tuning eager(std::size_t step_size) {
    return {.step_size = step_size, .least_spare_bytes = 0, .least_spare_percent = 0};
}

void settle(TestStore& store, const world::Compactor::Tuning& tuning = {}) {
    for (unsigned round = 0; round < world::Compactor::rounds_to_settle; ++round) {
        while (store.compact(tuning)) {
        }
    }
}

void succeed(TestStore& store, const Request& request) {
    if (const auto refusal = store.execute(encode(request, 1)).refusal) {
        FAIL(refusal->message);
    }
}

/// The ids of `kinds()`.
enum Kind : std::uint32_t { label, orders, prices, pulse, heat };

Define kinds() {
    using enum CollectionKind;
    return {{text_component("Label"), collection("Orders", queue, {.type = FieldType::uint8}),
             collection("Prices", list, {.type = FieldType::uint8}, 0, true),
             collection("Pulse", array_ring, {.type = FieldType::uint8}, 300),
             value("Heat", {{"degrees", FieldType::int64}}, true)}};
}

/// A value for each entity, of a random length up to `most`, which no other entity shares.
Column random_column(Random& random, Ref component, std::size_t count, std::size_t most) {
    std::vector<Bytes> values(count);
    for (Bytes& bytes : values) {
        bytes = utf8(std::to_string(random.bits()));
        bytes.resize(1 + random.below(most), static_cast<std::uint8_t>('a' + random.below(26)));
    }
    return column_of(component, values);
}

Names names_for(const Handles& entities) {
    Names names;
    for (const Entity entity : entities) {
        names.push_back("an-entity-that-has-a-rather-long-name-" + to_string(entity));
    }
    return names;
}

Handles some_of(Random& random, const Handles& entities, unsigned percent) {
    Handles some;
    std::ranges::copy_if(entities, std::back_inserter(some),
                         [&](Entity /*entity*/) { return random.below(100U) < percent; });
    return some;
}

Handles live_entities(const world::World& world) {
    Handles entities;
    for (std::uint32_t slot = 0; slot < world.entities().slot_count(); ++slot) {
        if (world.entities().generation(slot) % 2 == 1) {
            entities.push_back(world.entities().handle_at(slot));
        }
    }
    return entities;
}

/// Leaves gaps of every kind, and is sometimes refused.
Request random_churn(Random& random, const world::World& world) {
    const auto live = live_entities(world);
    const auto some = some_of(random, live, random.pick(std::array{5U, 40U, 90U}));
    const Ref collection = random.pick(std::array{orders, prices, pulse});
    const auto most = random.pick(std::array<std::size_t, 3>{30, 250, 900});
    Request request;
    switch (live.size() < 300 ? 0 : 1 + random.below(6)) {
        case 0:
            request = {Spawn{2500, {random_column(random, label, 2500, 100)}}};
            break;
        case 1:
            request = {Despawn{some}};
            break;
        case 2:
            request = {Push{some, random_column(random, collection, some.size(), most)}};
            break;
        case 3:
            request = {Pop{some, collection, 1 + random.below(200U), random.one_in(2), true}};
            break;
        case 4:
            request = {Rename{some, names_for(some)}, SetTtl{some, {1'000'000}}};
            break;
        case 5:
            request = {Set{some, {uniform(heat, bytes_of(random.bits()))}}};
            break;
        default:
            request = {Remove{some, {collection, heat}}};
    }
    if (random.one_in(6)) {
        request.push_back(doomed());
    }
    return request;
}

TEST_CASE("a store answers random requests as the model does with compaction between them") {
    const std::uint64_t seed = GENERATE(1, 2);
    CAPTURE(seed);
    TestStore store;
    Player player(seed, 60);
    Random random(seed);
    for (int i = 1; i <= 400; ++i) {
        store.pass_tick(player);
        require_predicted(player, store.execute(player.next()).reply);
        if (random.one_in(20)) {
            settle(store, eager(2048));
        }
        store.compact(eager(1 + random.below(400U)));
        if (i % 10 == 0) {
            store.world().validate();
            require_predicted(player, store.execute(player.audit()).reply);
        }
    }
}

TEST_CASE("a world that is compacted cannot be told from its twin that never is") {
    const std::uint64_t seed = GENERATE(1, 2, 3);
    CAPTURE(seed);
    Random random(seed);
    TestStore compacted;
    TestStore twin;
    const auto play = [&](const Request& request) {
        const auto frames = encode(request, 1);
        REQUIRE((joined(compacted.execute(frames).reply) == joined(twin.execute(frames).reply)));
    };
    play({kinds()});
    std::size_t most_saved = 0;
    for (int i = 1; i <= 60; ++i) {
        play(random_churn(random, twin.world()));
        for (auto steps = random.below(12); steps > 0; --steps) {
            compacted.compact(eager(1 + random.below(4000U)));
        }
        if (i % 10 == 0) {
            settle(compacted, eager(2048));
            REQUIRE((compacted.fingerprint() == twin.fingerprint()));
            const auto loose = twin.world().memory_bytes();
            most_saved =
                std::max(most_saved, loose - std::min(loose, compacted.world().memory_bytes()));
        }
    }
    CHECK(most_saved > 200 * kibibyte);
}

/// Gives some entities what one part of the world stores.
Request furnish(const std::string& part, const Handles& entities) {
    Random random(1);
    if (part == "names") {
        return {Rename{entities, names_for(entities)}};
    }
    if (part == "deadlines") {
        return {SetTtl{entities, {1'000'000}}};
    }
    if (part == "text") {
        return {Set{entities, {random_column(random, label, entities.size(), 200)}}};
    }
    const Ref component = part == "queues" ? orders : part == "lists" ? prices : pulse;
    return {Push{entities, uniform(component, Bytes(200, 'x'))}};
}

TEST_CASE("compaction leaves at most half as much again as a world that never had the rest") {
    constexpr std::uint32_t count = 20'000;
    const std::string part = GENERATE("text", "queues", "lists", "rings", "names", "deadlines");
    const unsigned percent_gone = GENERATE(60, 90);
    CAPTURE(part, percent_gone);
    TestStore worn;
    TestStore fresh;
    for (TestStore* store : {&worn, &fresh}) {
        succeed(*store, {kinds(), Spawn{count}});
    }
    Random random(percent_gone);
    const auto all = live_entities(worn.world());
    const Despawn despawn{some_of(random, all, percent_gone)};
    succeed(worn, furnish(part, all));
    succeed(worn, {despawn});
    succeed(fresh, {despawn});
    succeed(fresh, furnish(part, live_entities(fresh.world())));

    settle(worn, {.least_spare_bytes = 0});
    worn.world().validate();
    CHECK(2 * worn.world().memory_bytes() <= 3 * fresh.world().memory_bytes());
    CHECK_FALSE(worn.compact(eager(1)));
}

TEST_CASE("a collection keeps its room to grow while it changes and gives it up at rest") {
    TestStore store;
    succeed(store, {kinds(), Spawn{2000, {uniform(orders, Bytes(1000))}}});
    succeed(store, {Push{Filter{}, uniform(orders, Bytes(100))}});
    const auto roomy = store.world().memory_bytes();
    for (unsigned i = 0; i < world::Compactor::rounds_to_settle; ++i) {
        succeed(store, {Push{Filter{}, uniform(orders, Bytes(1))}});
        while (store.compact({})) {
        }
    }
    CHECK(store.world().memory_bytes() == roomy);
    settle(store);
    CHECK(4 * store.world().memory_bytes() < 3 * roomy);
}

TEST_CASE("a step of compaction moves only a small part of the world") {
    TestStore store;
    succeed(store, {kinds(), Spawn{20'000, {uniform(label, Bytes(250, 'x'))}}});
    Random random(1);
    succeed(store, {Despawn{some_of(random, live_entities(store.world()), 50)}});
    const auto live = live_entities(store.world());
    const auto places = [&] {
        std::vector<const std::byte*> found;
        const auto& world = store.world();
        for (const Entity entity : live) {
            const auto* cell = world.cell(entity.slot, ComponentId{label});
            found.push_back(
                world.collections().elements(world.shape(ComponentId{label}), cell).at(0));
        }
        return found;
    };
    std::size_t moved_in_all = 0;
    for (auto before = places(); store.compact({});) {
        const auto after = places();
        std::size_t moved = 0;
        for (std::size_t i = 0; i < after.size(); ++i) {
            moved += after[i] != before[i] ? 1 : 0;
        }
        CHECK(moved * 250 <= 128 * kibibyte);
        moved_in_all += moved;
        before = after;
    }
    CHECK(moved_in_all > live.size() / 3);
}

TEST_CASE("compaction that runs out of memory does no harm") {
    for (std::size_t allowed = 0;; ++allowed) {
        CAPTURE(allowed);
        TestStore store;
        Random random(1);
        succeed(store, {kinds(), Spawn{400, {uniform(heat, bytes_of(std::int64_t{7}))}}});
        for (const auto* part : {"names", "deadlines", "lists", "rings"}) {
            succeed(store, furnish(part, live_entities(store.world())));
        }
        succeed(store, {Push{Filter{}, uniform(prices, Bytes(40))},
                        Despawn{some_of(random, live_entities(store.world()), 70)}});
        const auto before = store.fingerprint();
        bool has_failed = false;
        {
            const test::FailingAllocation failing(allowed);
            settle(store, eager(100));
            has_failed = failing.failed();
        }
        REQUIRE((store.fingerprint() == before));
        if (!has_failed) {
            CHECK(allowed > 5);
            break;
        }
    }
}

}  // namespace ecsd::model::compaction_test
