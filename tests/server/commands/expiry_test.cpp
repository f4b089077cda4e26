#include <utility>

#include "allocations.hpp"
#include "test_store.hpp"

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
    const auto reply = store.run({Query{}});
    CHECK(reply.sequence == 3);
    CHECK(reply.answers.at(0).count == 1);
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
