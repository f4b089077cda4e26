#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::cascade_test {

void define_relations(const Desk& desk) {
    desk.folder.write("s.fbs", R"(include "ecsd.fbs";
        struct At (ecsd_spatial: "x,z") { x: float; z: float; }
        struct In { parent: ecsd_types.Handle (ecsd_relation: "despawn"); }
        struct Aim { at: ecsd_types.Handle (ecsd_relation: "clear"); }
        struct Ride { on: ecsd_types.Handle (ecsd_relation: "remove"); }
        table Pals (collection: "list") { all: [ecsd_types.Handle] (ecsd_relation: "remove"); }
        struct Hp { now: int; })");
    desk.out("ecsctl define s.fbs");
}

/// Request 6 despawns `hero`.
void play(const Desk& desk) {
    define_relations(desk);
    desk.out(R"(ecsctl spawn --name hero; ecsctl spawn --name bag In.parent=hero
        ecsctl spawn --count 3 In.parent=bag
        ecsctl spawn --name fan Aim.at=bag Ride.on=hero 'Pals=["hero",null,"2v1"]'
        ecsctl despawn hero)");
}

TEST_CASE("the journal says where each part of a cascade came from") {
    const Desk desk;
    play(desk);
    CHECK(desk.text("ecsd journal world --since 6") == R"(
despawn 0v1
despawn 1v1 (cascade from 0v1)
despawn 2v1..4v1 (3 entities) (cascade from 1v1)
set     5v1 (cascade from 1v1) Aim={"at":null}
remove  5v1 (cascade from 0v1) Ride
erase_at 5v1 (cascade from 2v1) Pals index=2
erase_at 5v1 (cascade from 0v1) Pals index=0
)");
    CHECK(desk.brief("ecsd journal world --since 6 --entity 3v1") ==
          Lines{"6 ecsctl despawn,entity:3v1,cascade_from:1v1"});
    CHECK(desk.brief("ecsd journal world --since 6 --component Ride") ==
          Lines{"6 ecsctl remove,entity:5v1,cascade_from:0v1,removed:[Ride]"});

    Process past(desk.command("exec ecsd replay world --serve --listen unix:past"));
    while (!past.read_line().value().starts_with("listening on ")) {
    }
    CHECK_THAT(desk.out("ecsctl seek 6 --server unix:past"),
               contains("despawn 1v1 (cascade from 0v1)"));
}

TEST_CASE("history says where each part of a cascade came from") {
    const Desk desk;
    play(desk);
    CHECK(desk.text("ecsd history world fan --since 6; ecsd history world bag --since 6") == R"(
set     5v1 "fan" (cascade from 1v1) Aim at: "1v1" -> null
remove  5v1 "fan" (cascade from 0v1) Ride={"on":"0v1"}
erase_at 5v1 "fan" (cascade from 2v1) Pals removed ["2v1"] at 2, length 2
erase_at 5v1 "fan" (cascade from 0v1) Pals removed ["0v1"] at 0, length 1
despawn 1v1 "bag" (cascade from 0v1) In={"parent":"0v1"}
)");
    CHECK(
        desk.brief("ecsd history world 2v1 In --since 6; ecsd history world hero --since 6") ==
        Lines{"6 ecsctl despawn,entity:2v1,cascade_from:1v1,component:In,old:{parent:1v1},new:null",
              "6 ecsctl despawn,entity:0v1,name:hero,old:{},new:null"});
}

TEST_CASE("a long cascade takes one line of the journal's text") {
    const Desk desk;
    define_relations(desk);
    desk.out(R"(for i in $(seq 1 30); do
            printf '{"entity":"%dv1","components":{"In":{"parent":"%dv1"}}}\n' $i $((i - 1))
        done | ecsctl import --dangling null -
        ecsctl despawn 0v1)");
    CHECK(desk.text("ecsd journal world --since 3") == R"(
despawn 0v1
despawn 1v1..29v1 (29 entities) (cascade from 0v1..28v1 (29 entities))
)");
}

TEST_CASE("find sees a match of under or nearest that another entity's change made") {
    const int seed = GENERATE(range(0, if_optimised(4, 1)));
    CAPTURE(seed);
    Random random(seed);
    const Desk desk;
    // So that the search starts before the components are defined.
    desk.out("ecsctl spawn --name root");
    define_relations(desk);
    desk.out("ecsctl spawn --count 11 In At Hp");
    auto client = desk.connect("player");
    for (std::uint32_t slot = 1; slot < 12; ++slot) {
        client.update(Entity{slot, 1}, "At.x = $x", {{"x", 100 * slot}}).value();
    }
    const std::vector<std::string> conditions{
        R"(@entity == 1v1 and under(In.parent, "root"))",
        R"(under(In.parent, 2v1) and under(In.parent, 3v1))",
        "@entity == 4v1 and nearest(At, 60) != null",
        "@entity == 5v1 and nearest(At, 300, Hp.now > 0) != null", "nearest(At, 1000)->Hp.now > 1"};
    std::vector<std::string> first(conditions.size());
    for (int step = 0; step < 200; ++step) {
        const Entity entity{1 + random.below(11U), 1};
        const std::vector<std::string> changes{"In.parent = $other", "At.x = $x", "Hp.now += 1"};
        const Filter one{.where = "@entity == $it and not under(In.parent, $it)",
                         .params = {{"it", entity},
                                    {"other", Entity{random.below(12U), 1}},
                                    {"x", random.below(1200)}}};
        client.update(one, random.pick(changes)).value();
        for (std::size_t i = 0; i < conditions.size(); ++i) {
            if (first[i].empty() && client.count({.where = conditions[i]}).value() > 0) {
                first[i] = fmt::format("{} match", number(client.position().sequence));
            }
        }
    }
    for (std::size_t i = 0; i < conditions.size(); ++i) {
        CAPTURE(conditions[i]);
        CHECK_THAT(desk.found(fmt::format("--since 15 --where '{}'", conditions[i])),
                   Catch::Matchers::StartsWith(first[i].empty() ? "status 1" : first[i]));
    }
    CHECK(desk.found("--where 'nearest(At, 1) != null'") == "3 match 1v1 11");
    CHECK(desk.found("--where '" + conditions[0] + "'") ==
          desk.found("--since 15 --where '" + conditions[0] + "'"));
}

}  // namespace ecsd::test::cascade_test
