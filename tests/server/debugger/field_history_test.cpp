#include <algorithm>
#include <chrono>
#include <string>

#include <fmt/format.h>

#include "server/debugger/desk.hpp"
#include "spelling/wall_time.hpp"
#include "support/catch.hpp"

namespace ecsd::test::field_history_test {

using Catch::Matchers::StartsWith;

WallTime time_in(const std::string& line) {
    return from_rfc_3339(member(line, "time")).value();
}

TEST_CASE("the history of a field has only its changes, and follows it through a rename") {
    const Desk desk;
    desk.folder.write("old.fbs", "namespace game; struct Health { hp: int; max: int; }");
    desk.folder.write("new.fbs", R"(include "ecsd.fbs"; namespace game;
        struct Health { life: int (was: "hp"); max: int; shield: int; })");
    desk.out(R"(ecsctl define old.fbs
                ecsctl spawn --name hero Health.hp=9
                ecsctl set hero Health.max=20
                ecsctl update hero 'Health.hp -= 2')");
    REQUIRE(desk.run("ecsctl define --migrate new.fbs").status == 0);
    desk.out("ecsctl set hero Health.life=5; ecsctl remove hero Health");

    const Lines expected{
        "2 ecsctl spawn,entity:0v1,component:game.Health,field:hp,old:null,new:9",
        "4 ecsctl set,entity:0v1,name:hero,component:game.Health,field:hp,old:9,new:7",
        "6 ecsctl set,entity:0v1,name:hero,component:game.Health,field:life,old:7,new:5",
        "7 ecsctl remove,entity:0v1,name:hero,component:game.Health,field:life,old:5,new:null"};
    CHECK(desk.brief("ecsd history world hero health.HP") == expected);
    CHECK(desk.brief("ecsd history world hero Health.life") == expected);
    CHECK(desk.text("ecsd history world hero Health.hp --since 4 --until 4") ==
          "\nset     0v1 \"hero\" game.Health.hp 9 -> 7\n");
    CHECK(desk.brief("ecsd history world hero Health.shield --since 3 --until 6") ==
          Lines{"5 ecsctl add,entity:0v1,name:hero,component:game.Health,field:shield,old:null,"
                "new:0"});

    const auto unknown = desk.run("ecsd history world hero Health.mana");
    CHECK(unknown.status == 2);
    CHECK_THAT(unknown.err, StartsWith("ecsd: game.Health has no field \"mana\""));
}

TEST_CASE("each step of a history has the value of its time") {
    const Desk desk;
    desk.out(R"(ecsctl define game.fbs
                ecsctl spawn --name hero Health.hp=100
                for hp in 90 80; do ecsctl set hero Health.hp=$hp; ecsctl spawn Position; done
                ecsctl remove hero Health
                ecsctl set hero Health='{"hp":1,"max":1}')");
    const auto changes = lines_of(desk.out("ecsd history world hero Health.hp"));
    const auto steps = lines_of(desk.out("ecsd history world hero Health.hp --every 500us"));
    REQUIRE(changes.size() == 5);
    REQUIRE(steps.size() > 1);

    std::size_t latest = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const auto time = time_in(steps[i]);
        const auto on_grid = time_in(changes[0]) + i * std::chrono::microseconds{500};
        REQUIRE(time == std::min<WallTime>(on_grid, time_in(changes.back())));
        while (latest + 1 < changes.size() && time_in(changes[latest + 1]) <= time) {
            ++latest;
        }
        REQUIRE(member(steps[i], "value") == member(changes[latest], "new"));
        REQUIRE(member(steps[i], "sequence") == member(changes[latest], "sequence"));
    }
    CHECK(latest == 4);

    CHECK(desk.brief("ecsd history world hero --every 1d --until 3") ==
          Lines{"2 value,entity:0v1,name:hero,components:{game.Health:{hp:100,max:0}}",
                "3 value,entity:0v1,name:hero,components:{game.Health:{hp:90,max:0}}"});
}

TEST_CASE("steps are bounded in number, and there are none while the entity is dead") {
    const Desk desk;
    desk.out(R"(ecsctl define game.fbs
                ecsctl spawn --name hero Player
                ecsctl spawn --name brief Player; ecsctl despawn brief; sleep 0.11
                ecsctl spawn Player)");
    const auto flood = desk.run("ecsd history world hero Player --every 1us | wc -l");
    CHECK(flood.out == "100000\n");
    CHECK(flood.status == 1);
    CHECK_THAT(flood.err, StartsWith("ecsd: --every 0.000001s gives more than 100000 steps"));
    CHECK(lines_of(desk.out("ecsd history world brief --every 1h")).size() == 1);
}

TEST_CASE("a duration with a unit is the moment that long ago") {
    const Desk desk;
    desk.out("ecsctl define game.fbs; ecsctl spawn --name hero Health.hp=3");
    CHECK(desk.out("ecsd history world hero --since 1h") == desk.out("ecsd history world hero"));
    CHECK(desk.out("ecsd history world hero --since 0s").empty());
    CHECK(desk.out("ecsd diff world 1d12h 0ms") == desk.out("ecsd diff world 0 2"));
    CHECK_THAT(desk.out("ecsd replay world --until 1h"), StartsWith("sequence 0 "));
    for (const auto* bad : {"1.5", "1x", "5h5d"}) {
        CHECK_THAT(desk.run(fmt::format("ecsd journal world --since {}", bad)).err,
                   StartsWith(fmt::format("ecsd: --since: \"{}\" is not a moment", bad)));
    }
}

TEST_CASE("a history refuses steps and counts that make no sense") {
    const Desk desk;
    desk.out("ecsctl spawn --name hero");
    for (const auto* program : {"ecsd history world", "ecsctl history"}) {
        for (const auto* flags : {"--every 0s", "--every soon", "--tail 0", "--tail 10001",
                                  "--limit 1 --tail 1", "--every 1s --limit 1"}) {
            CAPTURE(program, flags);
            const auto refused = desk.run(fmt::format("{} hero {}", program, flags));
            CHECK(refused.status == 2);
            CHECK(refused.out.empty());
        }
    }
}

}  // namespace ecsd::test::field_history_test
