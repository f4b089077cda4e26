#include <algorithm>
#include <new>
#include <string>

#include "base/raw_bytes.hpp"
#include "server/rules/realm.hpp"
#include "support/allocations.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::relations_test {

using namespace model;

constexpr std::uint32_t multitude = if_optimised(1'000'000, 10'000);

std::string schema() {
    return relation("Inside", "despawn") + relation("Riding", "remove") + relation("Aim", "clear") +
           relation("Member", "refuse") + R"(
        table Pals (collection: "list") { all: [ecsd_types.Handle] (ecsd_relation: "remove"); }
        table Seen (collection: "queue") { all: [ecsd_types.Handle] (ecsd_relation: "clear"); }
        struct Pair {
          first: ecsd_types.Handle (ecsd_relation: "remove");
          second: ecsd_types.Handle (ecsd_relation: "clear");
        })";
}

/// Each of `count` new entities is inside the one that `parent_of` gives for its place.
template <class ParentOf>
void spawn_inside(Realm& realm, std::uint32_t count, ParentOf parent_of) {
    Column column{realm.ref("Inside"), Bytes(count * sizeof(Entity))};
    for (std::uint32_t i = 0; i < count; ++i) {
        store(&column.data[i * sizeof(Entity)], parent_of(i));
    }
    // The model's form of so long a reply would take most of the test's time.
    const auto reply = realm.execute(encode(Request{Spawn{count, {column}}}, 1'500'000));
    REQUIRE(reply.front().message().body_as_Reply()->error() == nullptr);
}

std::uint64_t count_under(Realm& realm, Entity root) {
    const Filter filter{.condition = "under(Inside.to, $root)", .parameters = {{"root", root}}};
    return realm.must_run({Query{filter}}).answers.at(0).count;
}

TEST_CASE("a despawn takes along a chain of any depth, or any number of children") {
    const bool is_chain = GENERATE(true, false);
    Realm realm(schema());
    const Entity root = realm.make();
    const Entity bystander = realm.make({realm.to("Inside", {{}})});
    spawn_inside(realm, multitude, [&](std::uint32_t place) {
        return is_chain && place + 1 < multitude ? pending_entity(place + 1) : root;
    });
    CHECK(count_under(realm, root) == multitude);

    CHECK(realm.must_run({Despawn{Handles{root}}}).answers.at(0).count == 1);
    CHECK(realm.population() == 1);
    CHECK(realm.is_alive(bystander));
    realm.check_recovery();
}

TEST_CASE("a circle of relations ends, and each of its entities is under itself") {
    const std::uint32_t length = GENERATE(1, 2, 5);
    Realm realm(schema());
    spawn_inside(realm, length, [&](auto place) { return pending_entity((place + 1) % length); });
    const Entity outsider = realm.make();
    CHECK(count_under(realm, {0, 1}) == length);
    CHECK(count_under(realm, outsider) == 0);
    realm.must_run({Despawn{Handles{{0, 1}}}});
    CHECK(realm.population() == 1);
}

TEST_CASE("the next command of a request sees what each policy has done") {
    Realm realm(schema());
    const Entity other = realm.make();
    const Entity target = realm.make();
    const Entity child = realm.make({realm.to("Inside", {target})});
    const Entity holder = realm.make(
        {realm.to("Riding", {child}), realm.to("Aim", {target}), realm.to("Pair", {target, child}),
         realm.to("Pals", {target, other, child, target}), realm.to("Seen", {child, other})});

    const Filter unlinked{.condition = "not Riding and Aim.to == null and len(Pals) == 1"};
    realm.must_run({Despawn{Handles{target}}, ExpectCount{unlinked, 1, 1}});
    CHECK_FALSE(realm.is_alive(child));
    CHECK_FALSE(realm.targets(holder, "Pair"));
    CHECK(realm.targets(holder, "Pals") == Handles{other});
    CHECK(realm.targets(holder, "Seen") == Handles{{}, other});
    realm.check_recovery();
}

TEST_CASE("a collection keeps its order however many elements it loses") {
    const std::size_t losses = GENERATE(16, 17, 300);
    Realm realm(schema());
    const Entity target = realm.make();
    const Handles kept = realm.spawn(static_cast<std::uint32_t>(losses));
    Handles mixed;
    for (const Entity entity : kept) {
        mixed.insert(mixed.end(), {target, entity});
    }
    const Entity holder = realm.make({realm.to("Pals", mixed), realm.to("Seen", mixed)});

    realm.must_run({Despawn{Handles{target}}});
    std::ranges::replace(mixed, target, Entity{});
    CHECK(realm.targets(holder, "Pals") == kept);
    CHECK(realm.targets(holder, "Seen") == mixed);
    realm.check_recovery();
}

TEST_CASE("a despawn may name, once, an entity that its request's cascade has taken") {
    Realm realm(schema());
    const Despawn parent{Handles{realm.make()}};
    realm.must_run({Spawn{1, {realm.to("Inside", {{0, 1}})}, Names{"child"}}});
    const bool by_name = GENERATE(false, true);
    const Despawn child{by_name ? Target{Names{"child"}} : Handles{{1, 1}}};
    CHECK_THAT(realm.refusal_of({parent, child, child}),
               contains(by_name ? "unknown_name in 2" : "stale_handle in 2"));
    CHECK(realm.must_run({parent, child}).answers.at(1).count == 1);
}

TEST_CASE("refuse holds an entity unless its holder has let go by the end of the request") {
    Realm realm(schema());
    const Entity city = realm.make();
    const Entity guild = realm.make({realm.to("Inside", {city})});
    const Handles members{realm.make({realm.to("Member", {guild})}),
                          realm.make({realm.to("Member", {guild})})};
    CHECK(realm.refusal_of({Despawn{Handles{city}, true}}) ==
          "still_referenced in none: 1v1 cannot be despawned, because g.Member.to of 2v1 points at "
          "it (as do 1 more), and its policy is refuse");

    const Request ways{Despawn{members}, Remove{members, {realm.ref("Member")}},
                       Update{members, "Member.to = @entity"}};
    realm.must_run({Despawn{Handles{city}}, ways.at(GENERATE(0U, 1U, 2U))});
    CHECK_FALSE(realm.is_alive(guild));
}

TEST_CASE("no way of writing leaves a relation pointing at the dead") {
    Realm realm(schema());
    const Entity dead = realm.make();
    const Handles holder{realm.make({realm.to("Aim", {{}}), realm.to("Pals", {{}})})};
    realm.despawn({dead});
    const Column pal = realm.to("Pals", {dead});
    for (const Command& write :
         Request{Set{holder, {realm.to("Aim", {dead})}}, Spawn{1, {realm.to("Inside", {dead})}},
                 Update{holder, "Aim.to = 0v1"}, Set{holder, {pal}, true}, Push{holder, pal},
                 SetAt{holder, pal, {0}}, Insert{holder, pal, {0}}}) {
        CAPTURE(write.index());
        const auto told = realm.refusal_of({Hash{}, write, Hash{}});
        CHECK_THAT(told, contains("dangling_reference in 1: g."));
        CHECK_THAT(told, contains("must point at a live entity, or be null"));
        CHECK_THAT(told, contains("0v1"));
    }
    realm.must_run({Push{holder, pal}, Pop{holder, pal.component, 1, true},
                    Set{holder, {realm.to("Aim", {pending_entity(0)})}}, Spawn{1}});
}

TEST_CASE("dependents come once each, after the targets and after an entity that they point at") {
    Realm realm(schema());
    const Entity leaf = realm.make();
    const Entity branch = realm.make();
    const Entity root = realm.make();
    const Entity twig = realm.make({realm.to("Inside", {root})});
    realm.make({realm.to("Riding", {root})});
    realm.must_run({Set{Handles{leaf}, {realm.to("Inside", {branch})}},
                    Set{Handles{branch}, {realm.to("Inside", {twig})}}});

    const Get get{.target = Handles{twig, root, twig}, .dependents = true};
    CHECK(realm.must_run({get}).answers.at(0).entities() == Handles{twig, root, branch, leaf});
}

TEST_CASE("a read of dependents is held to the limits of every read") {
    const auto limits =
        GENERATE(commands::Limits{.work = 2000}, commands::Limits{.reply_bytes = 16'384});
    Realm realm(schema(), limits);
    const Entity root = realm.make();
    const Get get{.target = Handles{root}, .dependents = true};
    const auto grow = [&] { realm.must_run({Spawn{100, {realm.to("Inside", {root})}}}); };
    grow();
    CHECK(realm.must_run({get}).answers.at(0).entities().size() == 101);
    for (int i = 0; i < 30; ++i) {
        grow();
    }
    CHECK(realm.run({get}).error.value().code == ErrorCode::limit_exceeded);
}

TEST_CASE("a request with rules that runs out of memory at any allocation leaves no trace") {
    Realm realm(schema() + R"(
        struct Account { id: int (ecsd_unique, ecsd_min: "0"); }
        table Email { text: string (ecsd_unique, ecsd_index); }
        struct Spot (ecsd_spatial: "x,y") { x: float; y: float; })");
    const Entity root = realm.make({realm.column("Account", R"({"id":1})")});
    // Enough to fill a leaf of an index, so that the request splits it.
    spawn_inside(realm, 64, [&](std::uint32_t) { return root; });
    const Handles holder{realm.make({realm.to("Pals", {root, root}), realm.to("Seen", {root}),
                                     realm.to("Pair", {root, root}), realm.column("Spot", "{}"),
                                     realm.column("Email", R"("first@example.org")")})};
    const Query look{{.condition = R"(distance(Spot, (1, 1)) < 5 and Email > "a")"}, Selection{}};
    const auto frames = encode(
        Request{look, Update{holder, "Spot.x += 1"},
                Spawn{1, {realm.to("Inside", holder), realm.column("Account", R"({"id":1})")}},
                Set{holder, {realm.column("Email", R"("second@example.org")")}}, look,
                Push{holder, realm.to("Pals", holder)}, Despawn{Handles{root}}, look},
        3'000'000);

    const auto before = realm.fingerprint();
    std::size_t allowed = 0;
    for (; realm.is_alive(root); ++allowed) {
        CAPTURE(allowed);
        REQUIRE((realm.fingerprint() == before));
        realm.store.world().indexes().refresh_ordered();
        realm.must_run({look});
        try {
            const FailingAllocation failing(allowed);
            realm.execute(frames);
        } catch (const std::bad_alloc&) {
            continue;  // There was no memory for the frame that refuses the request.
        }
        REQUIRE(allowed < 10'000);
    }
    CHECK(allowed > 20);
    CHECK(realm.population() == 2);
    CHECK(realm.targets(holder[0], "Pals") == holder);
    realm.check_recovery();
}

}  // namespace ecsd::test::relations_test
