#include <fstream>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"

namespace ecsd::test::search_test {

TEST_CASE("find names the first request after which something matched") {
    const Desk desk;
    desk.out(R"(ecsctl define game.fbs
        ecsctl spawn --name hero Health.hp=9 Player
        ecsctl spawn --count 3 Health.hp=2 Enemy
        ecsctl --as poison set hero Health.hp=1
        ecsctl set hero Health.hp=9
        ecsctl remove 2v1 Enemy)");
    CHECK(desk.brief("ecsd find world hero --where 'Health.hp < 5'") ==
          Lines{"4 poison match,entity:0v1,name:hero,"
                "components:{game.Health:{hp:1,max:0},game.Player:{}},count:1"});
    CHECK(desk.found("--where 'Health.hp < 5'") == "3 match 1v1 3");
    CHECK(desk.found("--with Health --without enemy,player") == "6 match 2v1 1");
    CHECK(desk.found("3v1") == "3 match 3v1 1");
    CHECK(desk.found("--with Enemy --since 3") == "3 match 1v1 3");
    CHECK(desk.brief("ecsd find world --with Enemy --until 2") ==
          Lines{"ecsd: nothing matched from sequence 0 to 2", "status 1"});
    CHECK(desk.found("") == "status 2");
    CHECK(desk.found("--where 'Health.hp <'") == "status 2");
}

TEST_CASE("find blames no request for what matched already") {
    const Desk desk;
    desk.out("ecsctl define game.fbs; ecsctl spawn Enemy; ecsctl set 0v1 Static");
    CHECK(desk.brief("ecsd find world --with Enemy --since 3") ==
          Lines{"2 already,entity:0v1,components:{game.Enemy:{}},count:1"});
    CHECK_THAT(desk.screen("ecsd find world --with Enemy --since 3"),
               contains("already matched at the start"));
}

TEST_CASE("find takes components that are defined only later") {
    const Desk desk;
    desk.out("ecsctl spawn; ecsctl define game.fbs; ecsctl set 0v1 Burning='{}'");
    CHECK(desk.found("--without Burning --until 1") == "1 match 0v1 1");
    CHECK(desk.found("--where 'not Health.hp < Health.max'") == "1 match 0v1 1");
    CHECK(desk.found("--where 'Enemy or Burning.damage_per_second == 0'") == "3 match 0v1 1");
}

TEST_CASE("a name in a query means its holder of the moment even for untouched entities") {
    const Desk desk;
    desk.out(R"(ecsctl define game.fbs
        ecsctl spawn --count 2
        ecsctl spawn Target.entity=1v1
        ecsctl rename 0v1 boss
        ecsctl rename 0v1 ''
        ecsctl rename 1v1 boss
        ecsctl despawn boss)");
    const std::string hunts = R"(--where 'Target.entity == "boss"')";
    CHECK(desk.found(hunts) == "6 match 2v1 1");
    CHECK(desk.found(hunts + " --since 5") == "6 match 2v1 1");
    CHECK(desk.found(hunts + " 2v1") == "6 match 2v1 1");
    CHECK(desk.found(R"(--where 'Target.entity != "boss"' --since 7)") == "7 match 2v1 1");
    CHECK_THAT(desk.run(R"(ecsd find world --where 'Target.entity == "bos"')").err,
               contains("no entity has had the name \"bos\""));
}

TEST_CASE("diff shows definitions and tells a reused slot from a changed entity") {
    const Desk desk;
    desk.folder.write("one.fbs", "struct Age { years: ubyte; }");
    desk.out(R"(ecsctl spawn --name old; ecsctl despawn old; ecsctl define one.fbs
        ecsctl spawn --name young Age.years=1)");
    const std::string age =
        ",component:Age,component_kind:value,sparse:false,fields:[{name:years,type:ubyte}]";
    CHECK(desk.brief("ecsd diff world 1 4") ==
          Lines{"define" + age, "despawn,entity:0v1,name:old,old:{},new:null",
                "spawn,entity:0v3,name:young,old:null,new:{Age:{years:1}}"});
    CHECK(desk.brief("ecsd diff world 3 2") == Lines{"undefine" + age});
    CHECK(desk.brief("ecsd diff world 4 4").empty());
    CHECK(desk.run("ecsd diff world 1 5").status == 2);
}

TEST_CASE("pruned history is reported and kept marks can still be compared") {
    const Desk desk({"--retain-age", "0s"});
    desk.out(R"(ecsctl define game.fbs
        ecsctl spawn --name hero Health.hp=9; ecsctl mark --keep first
        ecsctl set hero Health.hp=8; ecsctl mark --keep second
        for hp in 7 6 5; do ecsctl set hero Health.hp=$hp; ecsctl snapshot; done
        ecsctl spawn
        while [ $(ls world | grep -c ^snapshot-) -gt 2 ]; do sleep 0.05; done)");
    const std::string cut =
        "ecsd: the requests up to sequence 5 are in pruned history; the answer may lie there";
    const std::string set = "set,entity:0v1,name:hero,component:game.Health,";

    const Lines history{"6 ecsctl " + set + "old:{hp:6,max:0},new:{hp:5,max:0}", cut};
    for (const std::string arguments : {"hero", "0v1", "hero --since 5", "hero --since first"}) {
        CHECK(desk.brief("ecsd history world " + arguments) == history);
    }
    CHECK(desk.brief("ecsd history world hero --since 6") == Lines{history.front()});
    CHECK(desk.brief("ecsd history world 1v1") ==
          Lines{"7 ecsctl spawn,entity:1v1,old:null,new:{}"});
    CHECK(desk.brief("ecsd journal world").back() == cut);
    CHECK(desk.brief("ecsd find world --where 'Health.hp == 8'") ==
          Lines{cut, "ecsd: nothing matched from sequence 5 to 7", "status 1"});
    CHECK(desk.found("--where 'Health.hp == 8' --until second") == "3 already 0v1 1");
    CHECK(desk.brief("ecsd history world 1v1 --until second") ==
          Lines{"ecsd: there is no entity \"1v1\" at sequence 3, and the requests around that "
                "moment are in pruned history",
                "status 1"});

    CHECK(desk.brief("ecsd diff world first second") ==
          Lines{set + "old:{hp:9,max:0},new:{hp:8,max:0}"});
    const auto lost = desk.run("ecsd diff world 4 7");
    CHECK(lost.status == 1);
    CHECK_THAT(lost.err, contains("sequence 4 is in pruned history"));
}

TEST_CASE("damage ends an answer with an error after all that came before it") {
    Desk desk;
    desk.out(R"(ecsctl spawn --name hero; ecsctl spawn --name spoilt
        ecsctl spawn; ecsctl despawn hero)");
    const std::filesystem::path segment = lines_of(desk.out("ls $PWD/world/journal-*")).at(0);
    std::fstream file(segment, std::ios::in | std::ios::out | std::ios::binary);
    file.seekp(static_cast<std::streamoff>(read_file(segment).find("spoilt"))).put('S').flush();

    for (const std::string command : {"journal world", "history world hero", "find world 2v1"}) {
        const auto damaged = desk.run("ecsd " + command);
        CHECK(damaged.status == 1);
        CHECK_THAT(damaged.err, contains("the last good sequence number is 1"));
    }
    CHECK(desk.brief("ecsd history world hero").at(0) ==
          "1 ecsctl spawn,entity:0v1,old:null,new:{}");
    CHECK(desk.brief("ecsd history world hero --until 1").size() == 2);
    CHECK(desk.found("hero") == "1 match 0v1 1");
}

}  // namespace ecsd::test::search_test
