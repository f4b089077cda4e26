#include <array>

#include <fmt/format.h>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"

namespace ecsd::test::listing_test {

/// Requests 1 to 5, by three clients.
void play(const Desk& desk) {
    desk.out(R"(ecsctl define game.fbs
        ecsctl --as maker spawn --name hero Health.hp=9 Player
        ecsctl --as maker spawn Enemy
        ecsctl --as combat set --note 'tick=7' hero Health.hp=4 Burning='{}'
        ecsctl --as combat remove hero Burning Player)");
}

/// The sequence numbers that a listing has.
std::string listed(const Desk& desk, const std::string& flags) {
    return desk.out("ecsd journal world " + flags + " | cut -d, -f1 | cut -d: -f2 | uniq | xargs");
}

TEST_CASE("the journal lists each command with its values and the paths of its fields") {
    const Desk desk;
    play(desk);
    desk.out(R"(ecsctl spawn Bounds.max.y=2 'Resistances.percent[3]=7' Bounds.min='{"x":1}'
        ecsctl set hero Health.hp=1 Health.max=2 Health.hp=3
        ecsctl rename hero ''
        ecsctl despawn 1v1 2v1)");
    CHECK(desk.brief("ecsd journal world --since 4") ==
          Lines{("4 combat set,entity:0v1,values:{game.Health.hp:4,"
                 "game.Burning:{damage_per_second:0.0}}"),
                "5 combat remove,entity:0v1,removed:[game.Burning,game.Player]",
                ("6 ecsctl spawn,entity:2v1,values:{game.Bounds.max.y:2.0,"
                 "game.Resistances.percent[3]:7,game.Bounds.min:{x:1.0,y:0.0,z:0.0}}"),
                "7 ecsctl set,entity:0v1,values:{game.Health.max:2,game.Health.hp:3}",
                "8 ecsctl rename,entity:0v1,name:null", "9 ecsctl despawn,entity:1v1",
                "9 ecsctl despawn,entity:2v1"});
}

TEST_CASE("the journal picks clients of one name apart by id and address") {
    const Desk desk;
    play(desk);
    const auto line = desk.out("ecsd journal world --since 4 --until 4");
    CHECK(member(line, "note") == "tick=7");
    CHECK(member(line, "connection") == "4");
    const auto from = [&](const std::string& client) { return listed(desk, "--client " + client); };
    CHECK(from("combat") == "4 5\n");
    CHECK(from(member(line, "client_id")) == "4\n");
    CHECK(from(member(line, "address")) == "4\n");
    CHECK(from("127.0.0.1") == "1 2 3 4 5\n");
    CHECK_THAT(desk.run("ecsd journal world --client wombat").err, contains("\"wombat\""));
}

TEST_CASE("a component filter takes any spelling and suggests a near one") {
    const Desk desk;
    play(desk);
    CHECK(desk.brief("ecsd journal world --component burning") ==
          Lines{"1 ecsctl define,component:game.Burning,component_kind:value,sparse:true,"
                "fields:[{name:damage_per_second,type:float}]",
                "4 combat set,entity:0v1,values:{game.Burning:{damage_per_second:0.0}}",
                "5 combat remove,entity:0v1,removed:[game.Burning]"});
    for (const std::string arguments :
         {"journal world --component Helth", "history world hero Helth",
          "find world --without Helth", "find world --where 'Helth.hp < 1'"}) {
        const auto refused = desk.run("ecsd " + arguments);
        CHECK(refused.status == 2);
        CHECK_THAT(refused.err, contains("Did you mean \"Health\"?"));
    }
}

TEST_CASE("a name in the journal covers its own part of each command while it is held") {
    const Desk desk;
    desk.out("ecsctl define game.fbs");
    auto client = desk.connect("game");
    const auto pair = client.spawn(2, std::array{Health{1, 1}, Health{2, 2}}, {"", "king"}).value();
    client.rename(pair, {"king", "exile"}).value();
    client.set(pair, std::array{Health{3, 3}, Health{4, 4}}).value();

    const Lines expected{"2 game spawn,entity:1v1,values:{game.Health:{hp:2,max:2}}",
                         "2 game rename,entity:1v1,name:king", "3 game rename,entity:0v1,name:king",
                         "3 game rename,entity:1v1,name:exile",
                         "4 game set,entity:0v1,values:{game.Health:{hp:3,max:3}}"};
    CHECK(desk.brief("ecsd journal world --entity king") == expected);
    CHECK(desk.brief("ecsd journal world --entity king --since 4") == Lines{expected.back()});
    CHECK(desk.brief("ecsd journal world --entity exile --until 2").empty());
}

TEST_CASE("both bounds include the request or mark or time that they name") {
    Desk desk;
    play(desk);
    desk.out("ecsctl --as tester mark calm; ecsctl despawn hero");
    desk.restart();
    desk.out("ecsctl spawn");
    CHECK(desk.brief("ecsd journal world --since calm") ==
          Lines{"5 tester mark,label:calm,kept:false", "6 ecsctl despawn,entity:0v1", "6 start",
                "7 ecsctl spawn,entity:0v3,values:{}"});
    CHECK(desk.brief("ecsd journal world --since 7").size() == 1);
    CHECK(listed(desk, "--since 3 --until calm") == "3 4 5\n");

    const auto time = member(desk.out("ecsd journal world --since 6 --until 6"), "time");
    CHECK(desk.brief(fmt::format("ecsd journal world --since {0} --until {0}", time)) ==
          Lines{"6 ecsctl despawn,entity:0v1"});
    CHECK(desk.run("ecsd journal world --since 4 --until 3").status == 2);
    CHECK_THAT(desk.run("ecsd journal world --until clam").err, contains("--until: no mark"));
}

TEST_CASE("a huge command is a short line as text and a short line for each entity in JSON") {
    const Desk desk;
    desk.out("ecsctl define game.fbs");
    auto client = desk.connect("game");
    const auto crowd = client.spawn(5000, std::vector<Health>(5000)).value();
    std::vector<Entity> some;
    for (std::size_t i = 0; i < crowd.size(); i += 2) {
        some.push_back(crowd[i]);
    }
    client.set(some, Column::field("Health", "hp", 3)).value();

    const auto shown = lines_of(desk.screen("ecsd journal world --since 2"));
    REQUIRE(shown.size() == 4);
    CHECK(shown[1] == "    spawn   0v1..4999v1 (5000 entities) game.Health=(one each)");
    CHECK(shown[3] ==
          "    set     0v1 2v1 4v1 6v1 8v1 10v1 12v1 14v1 ... (2500 entities) game.Health.hp=3");
    CHECK(desk.out("ecsd journal world --since 2 | wc -l") == "7500\n");
    CHECK(desk.screen("ecsd journal world --since 3 --entity 8v1 --json") ==
          desk.out("ecsd journal world --since 3 --entity 8v1"));

    CHECK(desk.out("ecsd journal world | head -1 | wc -l") == "1\n");
    CHECK(desk.out("ecsd diff world 0 3 | head -1 | wc -l") == "1\n");
    CHECK(desk.brief("ecsd journal world > /dev/full") ==
          Lines{"ecsd: cannot write to standard output: No space left on device", "status 2"});
}

TEST_CASE("no name or note can drive the terminal or break a line of JSON") {
    const Desk desk;
    desk.out(R"(ecsctl --as $'a\e[2J' spawn --note $'b\e[2J"\nforged' --name $'c\e[2J')");
    for (const std::string command :
         {"journal world", "history world 0v1", "find world 0v1", "diff world 0 1"}) {
        for (const auto& shown : {desk.screen("ecsd " + command), desk.out("ecsd " + command)}) {
            CHECK_THAT(shown, !contains("\x1B") && !contains("\nforged"));
            CHECK_THAT(shown, contains(R"("c\u001b[2J")"));
        }
    }
    CHECK_THAT(desk.screen("ecsd journal world"),
               contains(R"("a\u001b[2J")") && contains(R"("b\u001b[2J\"\nforged")"));
}

TEST_CASE("history hides nothing that happens within one request") {
    const Desk desk;
    desk.out("ecsctl define game.fbs");
    auto client = desk.connect("game");
    auto batch = client.batch();
    const auto spark = batch.spawn(Health{1, 9});
    batch.set(Filter{.where = "Health.hp == 1"}, Health{2, 9});
    batch.set(spark, {Column::field("Health", "hp", 7), Column::field("Health", "hp", 2)});
    batch.set(spark, Column::tag("Selected"));
    batch.despawn(spark);
    batch.execute().value();

    const std::string set = "2 game set,entity:0v1,component:game.Health,";
    CHECK(desk.brief("ecsd history world 0v1") ==
          Lines{"2 game spawn,entity:0v1,old:null,new:{game.Health:{hp:1,max:9}}",
                set + "old:{hp:1,max:9},new:{hp:2,max:9}",
                set + "old:{hp:2,max:9},new:{hp:7,max:9}",
                set + "old:{hp:7,max:9},new:{hp:2,max:9}",
                "2 game add,entity:0v1,component:game.Selected,old:null,new:{}",
                ("2 game despawn,entity:0v1,old:{game.Health:{hp:2,max:9},game.Selected:{}},"
                 "new:null")});
}

TEST_CASE("the history of a name covers every entity that held it and names who despawned each") {
    const Desk desk;
    play(desk);
    desk.out("ecsctl --as reaper despawn hero; ecsctl rename 1v1 hero; ecsctl spawn Enemy");
    CHECK(desk.brief("ecsd history world hero Player") ==
          Lines{"2 maker spawn,entity:0v1,component:game.Player,old:null,new:{}",
                "3 maker spawn,entity:1v1,component:game.Player,old:null,new:null",
                "5 combat remove,entity:0v1,name:hero,component:game.Player,old:{},new:null",
                "6 reaper despawn,entity:0v1,name:hero,component:game.Player,old:null,new:null"});
    CHECK(desk.brief("ecsd history world hero --since 6") ==
          Lines{"6 reaper despawn,entity:0v1,name:hero,old:{game.Health:{hp:4,max:0}},new:null",
                "7 ecsctl rename,entity:1v1,name:hero,old:null,new:hero"});
}

TEST_CASE("a handle that was never issued or a name that was never held is said so") {
    const Desk desk;
    play(desk);
    desk.out("ecsctl despawn hero; ecsctl spawn");
    for (const std::string command : {"history world ", "find world ", "journal world --entity "}) {
        for (const std::string handle : {"9v1", "0v2", "0v5", "0v0"}) {
            CHECK(desk.brief(fmt::format("ecsd {}{}", command, handle)) ==
                  Lines{"ecsd: the handle " + handle + " was never issued", "status 1"});
        }
        CHECK(desk.brief("ecsd " + command + "zero") ==
              Lines{"ecsd: no entity has had the name \"zero\"", "status 1"});
        CHECK_THAT(desk.run("ecsd " + command + "zero --json").err,
                   contains(R"({"error":"unknown_name","message":"no entity has had)"));
        CHECK(desk.run("ecsd " + command + "99999999999v1").status == 2);
    }
    CHECK(desk.brief("ecsd history world 0v1 --since 7") ==
          Lines{"ecsd: 0v1 was already stale at sequence 6"});
}

}  // namespace ecsd::test::listing_test
