#include <algorithm>
#include <set>
#include <utility>

#include "server/commands/test_store.hpp"
#include "support/allocations.hpp"

namespace ecsd::model::expiry_test {

using commands::WorldTime;

std::int64_t ttl_of(TestStore& store, const Handles& one) {
    return store.answer(Get{one, {.ttls = true}}).rows.at(0).ttl_us;
}

TEST_CASE("an entity expires at its deadline even if the next request is refused") {
    TestStore store;
    store.history.time = WorldTime{100};
    const auto spark = store.answer(Spawn{1, {}, Names{"spark"}, {}, {50}}).entities();
    store.history.time = WorldTime{149};
    CHECK(ttl_of(store, spark) == 1);

    store.history.time = WorldTime{150};
    const auto reply = store.run({Get{spark}});
    CHECK(reply.sequence == 2);
    CHECK(reply.error.value().code == ErrorCode::stale_handle);
    CHECK_THAT(reply.error.value().message, test::contains("expired at sequence 2"));
    CHECK(store.run({Spawn{1, {}, Names{"spark"}}}).sequence == 3);
}

TEST_CASE("a deadline is never zero and does not pass to the next entity in its slot") {
    TestStore store;
    const auto first = store.answer(Spawn{.count = 1, .ttls_us = {0}}).entities();
    CHECK(ttl_of(store, first) == 1);
    store.answer(Despawn{first});
    const auto second = store.answer(Spawn{1}).entities();
    store.history.time = WorldTime{10};
    REQUIRE(second.at(0).slot == first.at(0).slot);
    CHECK(ttl_of(store, second) == -1);
}

TEST_CASE("expiry takes a sequence number for each 65536 entities") {
    TestStore store;
    store.execute(encode(Request{Spawn{.count = 65'537, .ttls_us = {5}}, Spawn{1}}, 1));
    store.history.time = WorldTime{5};
    const auto between = store.run({Query{}});
    CHECK(between.sequence == 2);
    CHECK(between.answers.at(0).count == 2);
    CHECK(store.run({Query{}}).sequence == 2);

    store.expire();
    const auto after = store.run({Query{}});
    CHECK(after.sequence == 3);
    CHECK(after.answers.at(0).count == 1);
}

/// The deadlines that have not expired, by slot.
class Schedule {
public:
    void add(const Handles& entities, const Numbers& ttls, WorldTime now) {
        for (std::size_t i = 0; i < entities.size(); ++i) {
            pending_.emplace(now + WorldTime{ttls[i]}, entities[i].slot);
        }
    }

    /// Takes the earliest that are due, and says how many.
    std::size_t expire(WorldTime now, std::size_t most) {
        std::size_t count = 0;
        for (; count < most && has_due(now); ++count) {
            pending_.erase(pending_.begin());
        }
        return count;
    }

    bool has_due(WorldTime now) const {
        return !pending_.empty() && pending_.begin()->first <= now;
    }

    bool matches(const world::World& world) const {
        return world.entities().size() == pending_.size() &&
               std::ranges::all_of(pending_, [&](const auto& entry) {
                   return world.deadlines().of(entry.second) == entry.first;
               });
    }

private:
    std::set<std::pair<WorldTime, std::uint32_t>> pending_;
};

TEST_CASE("batches expire in order and a request waits for one only or for those that it owes") {
    const std::uint64_t seed = GENERATE(1, 2, 3, 4, 5);
    CAPTURE(seed);
    test::Random random(seed);
    const std::size_t batch = 2 + random.below(8U);
    TestStore store({.expired_at_once = batch});
    Schedule schedule;
    std::uint64_t sequence = 0;
    std::size_t last_added = 0;
    std::size_t reads_in_backlog = 0;
    for (int step = 0; step < 600; ++step) {
        const auto now = store.history.time += WorldTime{1 + random.below(3)};
        if (!random.one_in(3)) {
            store.expire();
            sequence += schedule.expire(now, batch) > 0 ? 1 : 0;
            REQUIRE(schedule.matches(store.world()));
            continue;
        }
        Numbers ttls(random.one_in(3) ? 1 + random.below(8 * batch) : 0);
        std::ranges::generate(ttls, [&] { return random.one_in(4) ? random.below(90) : 7; });
        const auto count = static_cast<std::uint32_t>(ttls.size());
        const auto reply = store.run({Spawn{.count = count, .ttls_us = ttls}});
        const auto batches =
            reply.sequence - std::exchange(sequence, reply.sequence) - (ttls.empty() ? 0 : 1);
        REQUIRE(batches <= 1 + last_added / batch);
        for (std::uint64_t i = 0; i < batches; ++i) {
            REQUIRE(schedule.expire(now, batch) > 0);
        }
        reads_in_backlog += batches == 0 && schedule.has_due(now) ? 1 : 0;
        schedule.add(reply.answers.at(0).entities(), ttls, now);
        REQUIRE(schedule.matches(store.world()));
        last_added = ttls.size();
    }
    CHECK(reads_in_backlog > 10);
}

TEST_CASE("clients that leave the timer no turn cannot outrun expiry") {
    constexpr std::uint32_t burst = 25;
    TestStore store({.expired_at_once = 10});
    for (int i = 0; i < 200; ++i) {
        store.history.time += tick;
        store.answer(Spawn{.count = burst, .ttls_us = {1}});
        REQUIRE(store.world().entities().size() <= std::size_t{3} * burst);
    }
}

TEST_CASE("an expiry that fails leaves no trace and is tried again a second later") {
    TestStore store;
    store.answer(Define{variable_samples()});
    store.answer(Spawn{3,
                       {uniform(sample::note, utf8("x")), uniform(sample::orders, Bytes(40))},
                       Names{"a", "b", "c"},
                       {},
                       {5, 6, -1}});
    const auto hash = store.answer(Hash{}).hash;
    store.history.time = WorldTime{7};
    const auto accept = std::exchange(store.history.on_append,
                                      []() -> Result<void> { return Error{ErrorCode::disk_full}; });
    const auto overdue = store.run({Get{Names{"a", "b"}, {.ttls = true}}}).answers.at(0).rows;
    CHECK(overdue.at(0).ttl_us == 0);
    CHECK(overdue.at(1).ttl_us == 0);
    store.history.on_append = accept;

    std::size_t allowed = 0;
    for (; store.world().entities().size() == 3; ++allowed) {
        REQUIRE(store.answer(Hash{}).hash == hash);
        store.history.time += std::chrono::seconds{1};
        {
            const test::FailingAllocation failing(allowed);
            store.expire();
        }
        store.world().validate();
        REQUIRE(allowed < 1000);
    }
    CHECK(allowed > 2);
    CHECK(store.run({}).sequence == 3);
    CHECK(store.world().entities().size() == 1);
}

}  // namespace ecsd::model::expiry_test
