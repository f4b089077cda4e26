#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "server/restore/restoring_realm.hpp"
#include "support/catch.hpp"

namespace ecsd::test::hard_cases_test {

using model::Handles;
using Texts = std::vector<std::string>;
using namespace std::chrono_literals;

/// `hero` is 0v1, `thief` 1v1 and `friend` 2v1. The hero's `bag`, 3v1, holds the `sword`, 4v1.
struct Village : RestoringRealm {
    Village()
        : RestoringRealm(relation("Inside", "despawn") + relation("Owner", "despawn") +
                         relation("Target", "clear") + R"(
              struct Health { hp: int; }
              struct Account { id: int (ecsd_unique); }
              struct Seen { to: ecsd_types.Handle; }
              struct Place (ecsd_sampled: "1m") { x: int; }
              table Cursed {}
              table Friends (collection: "list") { all: [ecsd_types.Handle] (ecsd_relation: "remove"); }
              table Slots (collection: "list") { all: [ecsd_types.Handle] (ecsd_relation: "clear"); }
              table Trail (collection: "array_ring", capacity: 4) { all: [int]; }
              table Quest { title: string; prize: ecsd_types.Handle; })") {
        rename(hero, "hero");
        rename(thief, "thief");
    }

    Entity hero = make({column("Health", R"({"hp":300})")});
    Entity thief = make();
    Entity pal = make();
    Entity bag = make_in(hero);
    Entity sword = make_in(bag);
};

TEST_CASE("the living keep their handles, lose later components and keep what they acquired") {
    Village v;
    v.set(v.hero, "Trail", "[1,2]");
    const auto then = v.sequence();
    const auto values = v.values(v.hero);
    v.set(v.hero, "Health", R"({"hp":1})");
    v.set(v.hero, "Trail", R"([3])");
    v.set(v.hero, "Cursed", "{}");
    v.rename(v.hero, "villain");
    const Entity ring = v.make_in(v.bag);

    auto plan = v.restore({.at = then, .dry_run = true, .name = "hero"});
    const auto report = v.restore({.at = then, .name = "hero"});
    plan.dry_run = false;
    CHECK((plan == report));
    REQUIRE(outcomes(report) == "reverted unchanged unchanged acquired");
    CHECK(report.entities[0].changed == Texts{"g.Health", "g.Trail", "@name"});
    CHECK(report.entities[0].removed == Texts{"g.Cursed"});
    CHECK((report.entities[3].holders == std::vector<NamedEntity>{{v.bag}, {v.hero, "villain"}}));
    CHECK(v.values(v.hero) == values);
    CHECK(v.holder_of(ring) == v.bag);

    const auto after = v.sequence();
    CHECK(outcomes(v.restore({v.hero, then})) == "unchanged unchanged unchanged acquired");
    CHECK(v.sequence() == after);
    v.check_recovery();
}

TEST_CASE(
    "the dead come back with every kind of link rewired, and links to the dead are reported") {
    Village v;
    const Entity foe = v.make();
    v.must_run({model::Set{Handles{v.hero},
                           {v.to("Target", {foe}), v.to("Seen", {v.sword}),
                            v.to("Friends", {foe, v.pal, Entity{}}), v.to("Slots", {foe, v.sword}),
                            v.column("Quest", R"({"title":"t","prize":"4v1"})")}},
                model::Set{Handles{v.pal}, {v.to("Target", {v.hero})}}});
    const auto then = v.sequence();
    v.kill(v.hero);
    v.kill(foe);

    const auto report = v.restore({v.hero, then});
    REQUIRE(outcomes(report) == "revived revived revived");
    CHECK(remarks(report) ==
          "dead_link 0v1 g.Target 5v1; dead_link 0v1 g.Friends 5v1; dead_link 0v1 g.Slots 5v1; ");
    const Entity hero = report.entities[0].present;
    const Entity sword = report.entities[2].present;
    CHECK_FALSE(v.is_alive(v.hero));
    CHECK(v.store.world().names().of(hero.slot) == "hero");
    CHECK(v.holder_of(v.holder_of(sword)) == hero);
    CHECK(v.targets(hero, "Target") == Handles{Entity{}});
    CHECK(v.targets(hero, "Seen") == Handles{sword});
    CHECK(v.targets(hero, "Friends") == Handles{v.pal, Entity{}});
    CHECK(v.targets(hero, "Slots") == Handles{Entity{}, sword});
    CHECK_THAT(v.values(hero).at("Quest"), contains(to_string(sword)));
    // Others are not changed, until they are restored themselves.
    CHECK(v.targets(v.pal, "Target") == Handles{Entity{}});
    v.restore({v.pal, then});
    CHECK(v.targets(v.pal, "Target") == Handles{hero});
    // The new handle means the same entity, even before it was issued.
    CHECK(v.restore({hero, then}).entities[0].past == v.hero);
    CHECK(v.population() == 5);
    v.check_recovery();
}

TEST_CASE("what has changed hands stays where it is, alive or dead, unless it is taken back") {
    Village v;
    v.must_run({model::Set{Handles{v.hero}, {v.to("Target", {v.sword})}}});
    const auto then = v.sequence();
    v.move(v.bag, v.thief);
    const bool is_sold = GENERATE(false, true);
    if (is_sold) {
        v.kill(v.bag);
    } else {
        v.make_in(v.bag);
    }
    v.kill(v.hero);

    const auto report = v.restore({v.hero, then});
    REQUIRE(outcomes(report) == (is_sold ? "revived gone gone" : "revived elsewhere elsewhere"));
    CHECK((report.entities[2].holders == std::vector<NamedEntity>{{v.bag}, {v.thief, "thief"}}));
    CHECK(remarks(report) == "left_link 0v1 g.Target 4v1; ");
    CHECK(v.population() == (is_sold ? 3 : 6));

    const auto forced = v.restore({v.hero, then, true});
    REQUIRE(outcomes(forced) ==
            (is_sold ? "reverted revived(taken back) revived(taken back)"
                     : "reverted reverted(taken back) unchanged(taken back) acquired"));
    CHECK(v.holder_of(forced.entities[1].present) == report.entities[0].present);
}

TEST_CASE("an item that was kept when its bag was given away goes to the bag's old holder") {
    Village v;
    const auto then = v.sequence();
    v.move(v.sword, v.make_in(v.hero));
    v.move(v.bag, v.thief);
    const auto report = v.restore({v.hero, then});
    CHECK(outcomes(report) == "unchanged elsewhere reverted acquired");
    CHECK(remarks(report) == "moved 4v1 g.Inside 0v1; ");
    CHECK(v.holder_of(v.sword) == v.hero);
}

TEST_CASE("an item with two anchors has changed hands if one of them is a stranger's") {
    Village v;
    v.must_run({model::Set{Handles{v.bag}, {v.to("Owner", {v.hero})}},
                model::Set{Handles{v.sword}, {v.to("Owner", {v.pal})}}});
    const auto then = v.sequence();
    CHECK(outcomes(v.restore({v.hero, then})) == "unchanged unchanged unchanged");
    v.move(v.bag, v.thief);
    CHECK(outcomes(v.restore({v.hero, then})) == "unchanged elsewhere elsewhere");
    CHECK(v.holder_of(v.bag) == v.thief);
}

TEST_CASE("an item that is asked for goes back, or into nothing if its holder is dead") {
    Village v;
    const auto then = v.sequence();
    v.move(v.sword, v.thief);
    CHECK(outcomes(v.restore({v.sword, then})) == "reverted(taken back)");
    CHECK(v.holder_of(v.sword) == v.bag);
    v.kill(v.hero);
    const auto report = v.restore({v.sword, then});
    CHECK(remarks(report) == "dead_link 4v1 g.Inside 3v1; ");
    CHECK(v.holder_of(report.entities[0].present) == Entity{});
    CHECK(outcomes(v.restore({v.hero, then})) == "revived revived elsewhere");
}

TEST_CASE("a name that another has is done without, and a key refuses even a dry run") {
    Village v;
    v.set(v.hero, "Account", R"({"id":7})");
    const auto then = v.sequence();
    v.kill(v.hero);
    v.rename(v.pal, "hero");
    v.set(v.thief, "Account", R"({"id":7})");
    for (const bool dry_run : {true, false}) {
        const auto refusal = v.try_restore({v.hero, then, false, dry_run}).error();
        CHECK(refusal.code == ErrorCode::duplicate_key);
        CHECK_THAT(refusal.message, contains(R"(is taken by 1v1 ("thief"))"));
    }
    v.kill(v.thief);
    const auto report = v.restore({.at = then, .name = "hero"});
    CHECK(outcomes(report) == "revived revived revived");
    CHECK(remarks(report) == "name_taken 0v1  2v1; ");
    CHECK(v.store.world().names().of(report.entities[0].present.slot).empty());
}

TEST_CASE("an entity gets the time that it had left to live, or none") {
    Village v;
    v.must_run({model::SetTtl{Handles{v.sword}, {10'000'000}}});
    v.clock.advance(4s);
    v.make();
    const auto then = v.sequence();
    v.must_run({model::SetTtl{Handles{v.hero}, {60'000'000}}});
    v.clock.advance(20s);
    REQUIRE(v.store.expire());

    const auto report = v.restore({v.hero, then});
    REQUIRE(outcomes(report) == "reverted unchanged revived");
    const auto reply =
        v.must_run({model::Get{Handles{v.hero, report.entities[2].present}, {.ttls = true}}});
    CHECK(reply.answers.at(0).rows.at(0).ttl_us == -1);
    CHECK(reply.answers.at(0).rows.at(1).ttl_us == 6'000'000);
}

TEST_CASE("a restored sampled value outlives a crash") {
    Village v;
    v.set(v.hero, "Place", R"({"x":1})");
    const auto then = v.sequence();
    v.set(v.hero, "Place", R"({"x":2})");
    v.change_and_snapshot();
    // The world may even have the right value, which the journal does not.
    v.set(v.hero, "Place", GENERATE(R"({"x":1})", R"({"x":3})"));
    v.restore({v.hero, then});
    CHECK(Realm(v).values(v.hero).at("Place") == R"({"x":1})");
}

TEST_CASE("values pass every later migration, and what they lose on the way is reported") {
    Village v;
    v.set(v.hero, "Cursed", "{}");
    const auto then = v.sequence();
    v.kill(v.hero);
    require_accepted(v.migrate({declared("struct Health { hp: byte; }"), {"Cursed"}}).error);
    require_accepted(v.migrate({declared(R"(struct Life (was: "Health") {
        max: int (init: "9"); points: long (was: "hp"); })")})
                         .error);
    v.must_run({model::Define{declared("struct Cursed { until: int; }")}});

    const auto report = v.restore({v.hero, then});
    CHECK_THAT(remarks(report),
               contains("loss 0v1 g.Health 0v0; ") && contains("undefined 0v1 g.Cursed 0v0; "));
    const auto values = v.values(report.entities[0].present);
    CHECK(values.size() == 1);
    CHECK(values.at("Life") == v.respelled("Life", R"({"max":9,"points":127})"));
    v.check_recovery();
}

TEST_CASE("a bound that has been set since refuses an old value") {
    Village v;
    const auto then = v.sequence();
    v.set(v.hero, "Health", R"({"hp":5})");
    require_accepted(v.migrate({declared(R"(struct Health { hp: int (ecsd_max: "99"); })")}).error);
    CHECK(v.try_restore({v.hero, then}).error().code == ErrorCode::out_of_bounds);
}

TEST_CASE("an answer about the past that the world has overtaken is not applied") {
    Village v;
    const Wish wish{v.hero, v.sequence()};
    v.kill(v.sword);
    const auto family = v.read_past(wish).value();
    SECTION("by a migration") {
        require_accepted(v.migrate({declared("struct Health { hp: long; }")}).error);
    }
    SECTION("by a despawn") {
        v.kill(v.bag);
    }
    SECTION("by another restore") {
        v.restore({v.sword, wish.at});
    }
    CHECK(v.apply(wish, family).error().code == ErrorCode::not_applied);
    v.restore(wish);
    CHECK(v.population() == 5);
}

TEST_CASE("a retry gets the first report, even after a restart") {
    Village v;
    const Wish wish{v.hero, v.sequence()};
    v.kill(v.hero);
    const auto report = v.restore(wish);
    RestoringRealm restarted(v);
    CHECK((restarted.retry(wish, v.last_restore) == report));
    CHECK(restarted.sequence() == v.sequence());
}

TEST_CASE("a restore is refused for an entity that did not live then, or has too many dependents") {
    Village v;
    const auto message = [&](const Wish& wish) { return v.try_restore(wish).error().message; };
    CHECK(message({.at = 2, .name = "hero"}) == R"(no entity was named "hero" at sequence 2)");
    CHECK_THAT(message({v.sword, 2}), contains("4v1 did not exist yet at sequence 2"));
    v.kill(v.sword);
    CHECK_THAT(message({v.sword, v.sequence()}), contains("4v1 was already dead"));
    CHECK_THAT(message({Entity{}, 2}), contains("null handle"));
    CHECK_THAT(message({v.hero, 99}), contains("past the end"));

    v.must_run({model::Spawn{commands::max_restored_entities, {v.to("Inside", {v.bag})}}});
    CHECK(message({v.bag, v.sequence()}) ==
          "3v1 had 65536 dependents, and a restore takes at most 65536 entities");
}

}  // namespace ecsd::test::hard_cases_test
