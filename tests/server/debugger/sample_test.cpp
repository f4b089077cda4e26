#include <string>

#include <fmt/format.h>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"

namespace ecsd::test::sample_test {

/// A mark takes a sample, so no test waits for the interval. Requests 3, 4 and 6 write only
/// sampled values, and the samples follow 4 and 6.
void wander(const Desk& desk) {
    desk.folder.write("world.fbs", R"(include "ecsd.fbs";
        struct Spot (ecsd_sampled: "1h") { x: int; y: int; } struct Gold { coins: int; })");
    desk.out(R"(ecsctl define world.fbs
                ecsctl spawn --name hero Spot Gold
                ecsctl --as mover set hero Spot.x=1
                ecsctl --as mover set hero Spot.x=2; ecsctl mark first
                ecsctl set hero Gold.coins=5
                ecsctl --as mover set hero Spot.y=3; ecsctl mark second)");
}

TEST_CASE("history and diff and find see samples, and the journal only their requests") {
    const Desk desk;
    wander(desk);
    const std::string first =
        "4 sample,entity:0v1,name:hero,component:Spot,old:{x:0,y:0},new:{x:2,y:0}";
    const std::string last =
        "6 sample,entity:0v1,name:hero,component:Spot,old:{x:2,y:0},new:{x:2,y:3}";
    CHECK(desk.brief("ecsctl history hero --since 3") ==
          Lines{first,
                "5 ecsctl set,entity:0v1,name:hero,component:Gold,old:{coins:0},new:{coins:5}",
                last});
    CHECK(desk.brief("ecsctl history hero Spot --since first") == Lines{last});
    CHECK(desk.brief("ecsctl history hero Spot --until 5 --tail 1") == Lines{first});
    CHECK(desk.brief("ecsctl history hero Spot --since 3 --limit 1") == Lines{first});
    CHECK(desk.brief("ecsctl history hero Spot.y --every 1d | tail -1") ==
          Lines{"6 value,entity:0v1,name:hero,component:Spot,field:y,value:3"});
    CHECK(desk.brief("ecsctl diff 3 first") ==
          Lines{"set,entity:0v1,name:hero,component:Spot,old:{x:0,y:0},new:{x:2,y:0}"});
    CHECK(desk.found("--where 'Spot.x = 2'") == "4 match 0v1 1");
    CHECK(desk.found("--where 'Spot.y = 3'") == "6 match 0v1 1");
    CHECK(desk.found("--where 'Spot.x = 1'") == "status 1");
    CHECK(desk.brief("ecsctl journal --client mover") ==
          Lines{"3 mover sampled_write", "4 mover sampled_write", "6 mover sampled_write"});
    CHECK(desk.out("ecsctl journal --component Spot --since 3").empty());
}

TEST_CASE("a search says when its samples are gone, unless it does not need them") {
    Desk desk;
    wander(desk);
    desk.restart();
    desk.out("ecsctl set hero Spot.x=9; ecsctl mark third");
    desk.daemon.reset();
    desk.out("set -- world/samples-*; test $# -gt 1; rm $1");

    for (const auto* search :
         {"history world hero Spot", "diff world 2 5", "find world --where 'Spot.x = 9'"}) {
        CAPTURE(search);
        const auto read = desk.run(fmt::format("ecsd {}", search));
        CHECK(read.err ==
              "ecsd: the samples of that time are gone, so sampled values may be older than it\n");
        CHECK(read.status == 0);
    }
    CHECK(lines_of(desk.out("ecsd history world hero Gold --since 5")).size() == 1);
    CHECK(lines_of(desk.out("ecsd journal world --entity hero --since 5")).size() == 1);
}

}  // namespace ecsd::test::sample_test
