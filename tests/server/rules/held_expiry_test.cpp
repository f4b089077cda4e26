#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

#include "server/rules/realm.hpp"
#include "support/random.hpp"

namespace ecsd::test::held_expiry_test {

using namespace model;
using std::chrono::microseconds;

std::string schema() {
    return relation("Inside", "despawn") + relation("Member", "refuse") + R"(
        table Parts (collection: "list") { of: [ecsd_types.Handle] (ecsd_relation: "despawn"); }
        table Pins (collection: "list") { on: [ecsd_types.Handle] (ecsd_relation: "refuse"); }
        struct Lease {
          on: ecsd_types.Handle (ecsd_relation: "refuse");
          payer: ecsd_types.Handle (ecsd_relation: "remove");
        })";
}

void pass(Realm& realm, std::int64_t time_us) {
    realm.clock.advance(microseconds{time_us});
    for (int batches = 0; realm.store.expire(); ++batches) {
        REQUIRE(batches < 100);
    }
}

TEST_CASE("an expiry that is held back delays no other, is logged once, and goes when it can") {
    Realm realm(schema(), {.expired_at_once = 1});
    const Handles guild{realm.make({}, 10)};
    const Entity spark = realm.make({}, 20);
    const Handles member{realm.make({realm.to("Member", guild)})};

    pass(realm, 20);
    CHECK_FALSE(realm.is_alive(spark));
    CHECK(realm.must_run({Get{guild, {.ttls = true}}}).answers.at(0).rows.at(0).ttl_us == 0);
    CHECK_FALSE(realm.store.next_expiry());

    // Each of these has it judged again.
    realm.must_run({Set{member, {realm.to("Member", guild)}}});
    pass(realm, 1);
    realm.refusal_of({Despawn{guild}});
    pass(realm, 1);
    CHECK(realm.warnings ==
          std::vector<std::string>{"the expiry of 0v1 is set aside until it can go: g.Member.to of "
                                   "2v1 points at it, and its policy is refuse"});

    const Request ways{Despawn{member}, Set{member, {realm.to("Member", {{}})}},
                       Migrate{declared(relation("Member", "clear")).at(0)}};
    realm.must_run({ways.at(GENERATE(0U, 1U, 2U))});
    CHECK_THAT(realm.run({Get{guild}}).error.value().message, contains("expired"));
    realm.check_recovery();
}

TEST_CASE("an expiry that is held back survives a restart") {
    Realm first(schema());
    const Entity guild = first.make({}, 10);
    const Entity member = first.make({first.to("Member", {guild})});
    pass(first, 10);
    GENERATE(false, true) ? first.change() : first.change_and_snapshot();

    Realm second(first);
    CHECK(second.hash() == first.hash());
    pass(second, 10);
    CHECK(second.is_alive(guild));
    CHECK(second.warnings.size() == 1);
    second.must_run({Despawn{Handles{member}}});
    pass(second, 0);
    CHECK_FALSE(second.is_alive(guild));
}

TEST_CASE("entities that hold each other go together once all are due, whatever the batches") {
    Realm realm(schema(), {.expired_at_once = 1});
    const Column circle{realm.ref("Member"),
                        bytes_of(pending_entity(1), pending_entity(2), pending_entity(0))};
    realm.must_run({Spawn{.count = 3, .columns = {circle}, .ttls_us = {10, 20, 20}}});
    pass(realm, 10);
    CHECK(realm.population() == 3);
    const auto before = realm.sequence();
    pass(realm, 10);
    CHECK(realm.population() == 0);
    CHECK(realm.sequence() == before + 1);
}

/// A write that ties a few entities into knots, or loosens one.
Command tangle(Random& random, const Realm& realm, const Handles& live) {
    const auto any = [&] { return random.one_in(6) ? Entity{} : random.pick(live); };
    const Handles one{random.pick(live)};
    switch (random.below(10)) {
        case 0:
            return Despawn{one};
        case 1:
            return Remove{one, {random.below(5U)}};
        case 2:
        case 3:
            return SetTtl{one, {random.below(12) - 1}};
        case 4:
            return Push{one, realm.to(random.one_in(2) ? "Parts" : "Pins", {any()})};
        case 5:
            return Set{one, {realm.to("Lease", {any(), any()})}};
        default:
            return Set{one, {realm.to(random.one_in(3) ? "Inside" : "Member", {any()})}};
    }
}

TEST_CASE("the largest set of due entities that can go together goes") {
    const char* more = std::getenv("ECSD_MORE_SEEDS");
    std::size_t warnings = 0;
    for (std::uint64_t seed = 1; seed <= 6 + (more != nullptr ? std::stoull(more) : 0); ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const bool has_batches = seed % 2 == 0;
        Realm realm(schema(), {.expired_at_once = has_batches ? 1 + random.below(2U) : 100});
        World world{.now_us = 0};
        predict(world, {Define{declared(schema())}}, {});
        for (int step = 0; step < 200; ++step) {
            Handles live;
            for (const auto& [entity, row] : world.entities) {
                live.push_back(entity);
            }
            Request request{
                Spawn{.count = live.size() < 6 ? 4U : 0U, .ttls_us = {random.below(8)}}};
            for (int left = live.empty() ? 0 : random.below(5); left > 0; --left) {
                request.push_back(tangle(random, realm, live));
            }
            const auto problem = check_reply(world, request, realm.run(request));
            CAPTURE(step, problem);
            REQUIRE(problem.empty());

            pass(realm, 1);
            world.now_us = realm.store.clock().now().count();
            expire(world);
            REQUIRE(realm.population() == world.entities.size());
            world.sequence = has_batches ? realm.sequence() : world.sequence;
        }
        warnings += realm.warnings.size();
        realm.check_recovery();
    }
    CHECK(warnings > 100);
}

}  // namespace ecsd::test::held_expiry_test
