#include <string>

#include "server/rules/realm.hpp"

namespace ecsd::test::new_rules_test {

using namespace model;

std::string score(const std::string& attributes) {
    return "struct Score { xp: int " + attributes + "; }";
}

TEST_CASE("a rule that stored values break is refused with the offender in the lowest slot") {
    Realm realm(score("") + "table Tag {}");
    realm.must_run({Spawn{5, {{realm.ref("Score"), bytes_of(3, -4, 3, -9, -4)}}}});
    // Their rows are then no longer in the order of their slots.
    realm.must_run({Set{Handles{{2, 1}, {1, 1}}, {realm.column("Tag", "{}")}}});
    const bool dry_run = GENERATE(false, true);
    const auto told = [&](const std::string& attributes) {
        return realm.refusal_of({Migrate{declared(score(attributes)).at(0), true, dry_run}});
    };

    CHECK(told("(ecsd_unique)") ==
          "duplicate_key in 0: g.Score.xp cannot be unique: both 0v1 and 2v1 have 3");
    CHECK(told(R"((ecsd_min: "0"))") ==
          "out_of_bounds in 0: g.Score.xp of 1v1 is -4, and must be at least 0 (ecsd_min)");
    CHECK_THAT(realm.refusal_of({Define{declared(score("(ecsd_index)"))}}),
               contains("definition_conflict"));
}

TEST_CASE("a rule holds from its migration until it is dropped, and disturbs no client") {
    Realm realm(score(""));
    const Spawn another{1, {realm.column("Score", "{}")}};
    realm.must_run({another, Migrate{declared(score("(ecsd_unique)")).at(0)}});
    CHECK_THAT(realm.refusal_of({another}), contains("duplicate_key"));
    CHECK_THAT(Realm(realm).refusal_of({another}), contains("duplicate_key"));
    realm.must_run({another, Migrate{declared(score("")).at(0)}});
    realm.check_recovery();
}

TEST_CASE("a rule judges the values that its own migration converts") {
    Realm realm("struct Score { xp: float; }");
    realm.must_run({Spawn{2, {{realm.ref("Score"), bytes_of(1.0F, 1.25F)}}}});
    CHECK_THAT(realm.refusal_of({Migrate{declared(score("(ecsd_unique)")).at(0), true}}),
               contains("both 0v1 and 1v1 have 1"));
}

TEST_CASE("a new relation clears stale handles, but only if loss is allowed") {
    const std::string policy = GENERATE("despawn", "remove", "clear", "refuse");
    const auto schema = [](const std::string& attributes) {
        return "struct Link { to: ecsd_types.Handle " + attributes + "; }" +
               R"(table Links (collection: "list") { to: [ecsd_types.Handle] )" + attributes +
               "; }";
    };
    Realm realm(schema(""));
    const Entity dead = realm.make();
    const Entity live = realm.make();
    const Entity holder = realm.make({realm.to("Link", {dead}), realm.to("Links", {dead, live})});
    realm.despawn({dead});

    Migration migration{declared(schema("(ecsd_relation: \"" + policy + "\")"))};
    const auto before = realm.fingerprint();
    const Error refusal = realm.migrate(migration).error.value();
    CHECK(refusal.code == ErrorCode::data_loss);
    CHECK_THAT(refusal.message, contains("g.Link.to points at 0v1, which is not alive"));
    migration.dry_run = true;
    CHECK(realm.migrate(migration).plan.at("Links").first_lossy_entity == holder);
    CHECK(realm.fingerprint() == before);

    require_accepted(realm.migrate({.components = migration.components, .allow_loss = true}).error);
    CHECK(realm.targets(holder, "Link") == Handles{Entity{}});
    CHECK(realm.targets(holder, "Links") ==
          (policy == "clear" ? Handles{{}, live} : Handles{live}));
    realm.check_recovery();
}

TEST_CASE("another spelling of the same bounds or axes is the same definition") {
    Realm realm(
        R"(struct Spot (ecsd_spatial: "x,y") { x: float (ecsd_min: "0", ecsd_max: "1000"); y: float; })");
    const auto again = declared(
        R"(struct Spot (ecsd_spatial: "y, x") { x: float (ecsd_min: "-0.0", ecsd_max: "1e3"); y: float; })");
    CHECK(realm.must_run({Define{again}}).answers.at(0).count == 0);
}

TEST_CASE("the state hash is the same whether or not an index is built") {
    Realm realm(R"(struct Spot (ecsd_spatial: "x,y") { x: int (ecsd_index); y: int; })");
    realm.must_run({Spawn{2, {{realm.ref("Spot"), bytes_of(1, 2, 3, 4)}}}});
    const auto& indexes = realm.store.world().indexes();
    const auto id = realm.component("Spot").id;
    const auto hash = realm.hash();
    REQUIRE(indexes.built_spatial(id) == nullptr);

    realm.must_run({Query{{.condition = "distance(Spot, (1, 2)) < 1"}}});
    REQUIRE(indexes.built_spatial(id) != nullptr);
    CHECK(realm.hash() == hash);
    realm.store.world().indexes().drop(id, {});
    CHECK(realm.hash() == hash);
}

}  // namespace ecsd::test::new_rules_test
