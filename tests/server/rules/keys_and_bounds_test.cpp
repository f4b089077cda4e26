#include <string>

#include "server/rules/realm.hpp"

namespace ecsd::test::keys_and_bounds_test {

using namespace model;

const char* const schema = R"(
    struct Account { id: int (ecsd_unique); }
    table Email { text: string (ecsd_unique); }
    struct Spouse { of: ecsd_types.Handle (ecsd_unique); }
    struct Wallet { gold: uint (ecsd_min: "0"); debt: int (ecsd_min: "0", ecsd_max: "100"); }
    struct Level { n: ubyte (ecsd_min: "1"); pace: float (ecsd_max: "1.5"); }
    struct Payee { who: ecsd_types.Handle; }
    table Clone (template) { account: Account (init: '{"id": 7}'); }
    table Novice (template) { level: Level; })";

Column account(const Realm& realm, int id) {
    return uniform(realm.ref("Account"), bytes_of(id));
}

TEST_CASE("a duplicate key is refused with its value, its holder and the command that wrote it") {
    Realm realm(schema);
    realm.make({account(realm, 0), realm.column("Email", R"("a@b")")});
    const Handles other{realm.make({account(realm, 1)})};

    CHECK(realm.refusal_of({Hash{}, Set{other, {account(realm, 0)}, true}, Hash{}}) ==
          "duplicate_key in 1: g.Account.id 0 is taken by 0v1");
    CHECK(realm.refusal_of({Update{other, "Account.id -= 1"}}) ==
          "duplicate_key in 0: g.Account.id 0 is taken by 0v1");
    CHECK(realm.refusal_of({Spawn{1, {realm.column("Email", R"("a@b")")}}}) ==
          R"(duplicate_key in 0: g.Email "a@b" is taken by 0v1)");
    CHECK(realm.refusal_of({Spawn{.count = 2, .from_template = realm.ref("Clone")}}) ==
          "duplicate_key in 0: the request gives g.Account.id 7 to both 3v1 and 2v1");
}

TEST_CASE("null handles and empty texts are no keys") {
    Realm realm(schema);
    realm.must_run({Spawn{3, {realm.column("Email", R"("")"), realm.to("Spouse", {{}})}}});
    CHECK_THAT(realm.refusal_of({Spawn{2, {realm.to("Spouse", {{0, 1}})}}}),
               contains("g.Spouse.of 0v1 to both"));
}

TEST_CASE("keys can be swapped, shifted and handed on within a request") {
    Realm realm(schema);
    const Handles first{realm.make({account(realm, 1)})};
    const Handles second{realm.make({account(realm, 2)})};
    realm.must_run({Set{first, {account(realm, 2)}}, Set{second, {account(realm, 1)}}});
    realm.must_run({Update{Filter{}, "Account.id += 1"}});
    realm.must_run({Spawn{1, {account(realm, 2)}}, Despawn{second}});
    const Query holder{{.condition = "Account.id == 3"}, Selection{}};
    CHECK(realm.must_run({holder}).answers.at(0).entities() == first);
    realm.check_recovery();
}

TEST_CASE("a value out of bounds is refused by its own command, though a later one would mend it") {
    Realm realm(schema);
    const Handles hero{realm.make({realm.column("Level", R"({"n":1,"pace":1.5})")})};
    CHECK(realm.refusal_of({Hash{}, Update{hero, "Level.pace = 2"}, Despawn{hero}}) ==
          "out_of_bounds in 1: g.Level.pace of 0v1 would be 2, and must be at most 1.5 (ecsd_max)");
    CHECK_THAT(realm.refusal_of({Set{hero, {realm.column("Level", R"({"n":1,"pace":"NaN"})")}}}),
               contains("g.Level.pace of 0v1 would be nan"));

    const char* const zero =
        "out_of_bounds in 0: g.Level.n of 1v1 would be 0, and must be at least 1 (ecsd_min)";
    CHECK(realm.refusal_of({Spawn{1, {{realm.ref("Level"), bytes_of(1.0F), "pace"}}}}) == zero);
    CHECK(realm.refusal_of({Spawn{.count = 1, .from_template = realm.ref("Novice")}}) == zero);
}

TEST_CASE("an update is judged by its exact result, and is never cut to fit a bound") {
    Realm realm(schema);
    const Entity owner = realm.make({realm.column("Wallet", R"({"gold":10,"debt":10})")});
    realm.must_run({Spawn{2, {realm.to("Payee", {owner})}}});
    const Target whom = GENERATE(false, true) ? Target{Filter{}} : Handles{owner};
    const auto told = [&](const char* text) { return realm.refusal_of({Update{whom, text}}); };

    CHECK(told("Wallet.gold -= 500") ==
          "out_of_bounds in 0: g.Wallet.gold of 0v1 would be -490, and must be at least 0 "
          "(ecsd_min)");
    CHECK_THAT(told("Wallet.debt -= 10.5"), contains("would be -0.5"));
    CHECK_THAT(told("Wallet.debt = 100.5"), contains("would be 100.5, and must be at most 100"));
    CHECK_THAT(told("Wallet.gold -= 11; Wallet.gold += 11"), contains("would be -1"));
    CHECK_THAT(realm.refusal_of({Update{Filter{}, "Payee.who->Wallet.gold -= 6"}}),
               contains("g.Wallet.gold of 0v1 would be -2"));

    realm.must_run({Update{whom, "Wallet.debt -= 11; Wallet.debt += 101"},
                    Update{Filter{}, "Payee.who->Wallet.gold -= 5"}});
    CHECK(realm.values(owner).at("Wallet") == R"({"gold":0,"debt":100})");
    realm.check_recovery();
}

}  // namespace ecsd::test::keys_and_bounds_test
