#include <cctype>

#include "schema_file/schema_reader.hpp"
#include "server/debugger/desk.hpp"
#include "support/catch.hpp"

namespace ecsd::test::migration_test {

void migrate(const Desk& desk, const std::string& schema,
             const std::vector<std::string>& undefine = {}) {
    std::vector<Component> components;
    const auto declarations =
        cli::parse_schema("new.fbs", "include \"ecsd.fbs\";" + schema).value();
    components.reserve(declarations.size());
    for (const auto& declaration : declarations) {
        components.push_back(declaration.component);
    }
    desk.connect("admin").migrate(components, {.undefine = undefine, .allow_loss = true}).value();
}

/// The text of an `ecsd` command, without the phrases under each `redefine`.
std::string outline(const Desk& desk, const std::string& arguments) {
    std::string text = "\n";
    for (const auto& line : lines_of(desk.screen("ecsd " + arguments))) {
        const auto indent = line.find_first_not_of(' ');
        text += indent > 4 || std::isdigit(line.front()) != 0 ? "" : line.substr(indent) + '\n';
    }
    return text;
}

/// Requests 1 to 8. Those that migrate are 1, 3, 5 and 7.
void play(const Desk& desk) {
    migrate(desk, R"(struct Health { hp: short; } struct Curse { power: byte; }
        table Bag (collection: "list") { items: [ubyte]; })");
    desk.out(
        "ecsctl spawn --name hero Health.hp=9 Curse.power=2 Bag=[1,2,3]; ecsctl mark --keep old");
    migrate(desk, R"(struct Health { max: int (init: "50"); points: int (was: "hp"); }
        table Bag (collection: "fixed_ring", capacity: "2") { items: [int]; } table Blessed {})");
    desk.out("ecsctl set hero Health.points=7 Bag+=4; ecsctl snapshot");
    migrate(desk, R"(struct Life (was: "Health") { max: int; points: int; })", {"Curse"});
    desk.out("ecsctl set hero Life.points=5 Blessed");
    migrate(desk, "table Curse { words: string; }");
    desk.out("ecsctl set hero Curse=boo; ecsctl mark --keep new");
}

TEST_CASE("journal and history follow a component through migrations by any of its names") {
    const Desk desk;
    play(desk);
    CHECK(outline(desk, "journal world --since 3 --until 5") == R"(
redefine Health {max: int, points: int}
redefine Bag (fixed_ring, capacity 2) {items: [int]}
define  Blessed {}
set     0v1 Health.points=7
push    0v1 Bag elements=[4]
undefine Curse {power: byte}
redefine Life {max: int, points: int}
)");
    CHECK_THAT(desk.text("ecsd journal world"), contains("rename hp to points"));
    CHECK(desk.text("ecsd history world hero --since 3") == R"(
convert 0v1 "hero" Health {"hp":9} -> {"max":50,"points":9}
convert 0v1 "hero" Bag {"items":[1,2,3]} -> {"items":[2,3]}
set     0v1 "hero" Health points: 9 -> 7
push    0v1 "hero" Bag removed [2] at 0, added [4], length 2
remove  0v1 "hero" (undefined) Curse={"power":2}
convert 0v1 "hero" Life (was Health) {"max":50,"points":7} -> {"max":50,"points":7}
set     0v1 "hero" Life points: 7 -> 5
add     0v1 "hero" Blessed
add     0v1 "hero" Curse={"words":"boo"}
)");
    const std::string hero = ",entity:0v1,name:hero,component:";
    for (const std::string name : {"Health", "life"}) {
        CHECK(desk.brief("ecsd history world hero " + name) ==
              Lines{"2 ecsctl spawn,entity:0v1,component:Health,old:null,new:{hp:9}",
                    "3 admin convert" + hero + "Health,old:{hp:9},new:{max:50,points:9}",
                    "4 ecsctl set" + hero + "Health,old:{max:50,points:9},new:{max:50,points:7}",
                    "5 admin convert" + hero +
                        "Life,was:Health,old:{max:50,points:7},new:{max:50,points:7}",
                    "6 ecsctl set" + hero + "Life,old:{max:50,points:7},new:{max:50,points:5}"});
        CHECK(desk.brief("ecsd journal world --since 5 --component " + name) ==
              Lines{("5 admin "
                     "redefine,component:Life,component_kind:value,sparse:false,"
                     "fields:[{name:max,type:int},{name:points,type:int}],"
                     "was:Health,changes:[rename Health to Life]"),
                    "6 ecsctl set,entity:0v1,values:{Life.points:5}"});
    }
    CHECK(desk.brief("ecsd history world hero Curse --since 3") ==
          Lines{"5 admin remove" + hero + "Curse,old:{power:2},new:null,undefined:true",
                "8 ecsctl add" + hero + "Curse,old:null,new:{words:boo}"});
}

TEST_CASE("diff pairs components across migrations in either direction") {
    const Desk desk;
    play(desk);
    CHECK_THAT(desk.text("ecsd diff world 2 3"), contains("rename hp to points"));
    CHECK(outline(desk, "diff world 2 8") == R"(
redefine Bag (fixed_ring, capacity 2) {items: [int]}
define  Blessed {}
redefine Life {max: int, points: int}
define  Curse (text) {words: string}
set     0v1 "hero" Life (was Health) hp: 9 -> absent, max: absent -> 50, points: absent -> 5
remove  0v1 "hero" Curse={"power":2}
set     0v1 "hero" Bag items: removed [1,2] at 0, added [4] at 1, length 3 -> 2
add     0v1 "hero" Blessed
add     0v1 "hero" Curse={"words":"boo"}
undefine Curse {power: byte}
)");
    CHECK(outline(desk, "diff world 6 4") == R"(
define  Curse {power: byte}
redefine Health {max: int, points: int}
remove  0v1 "hero" Blessed
set     0v1 "hero" Health (was Life) points: 5 -> 7
add     0v1 "hero" Curse={"power":2}
)");
    CHECK(outline(desk, "diff world 4 5") == R"(
redefine Life {max: int, points: int}
remove  0v1 "hero" Curse={"power":2}
undefine Curse {power: byte}
)");
}

TEST_CASE("diff pairs components by name where the migrations are pruned") {
    const Desk desk({"--retain-age", "0s"});
    play(desk);
    desk.out(R"(for i in 1 2 3; do ecsctl spawn; ecsctl snapshot; done
        while [ $(ls world | grep -c ^snapshot-) -gt 2 ]; do sleep 0.05; done)");
    const auto text = desk.text("ecsd diff world old new");
    for (const auto* part : {"are paired by name", R"(set     0v1 "hero" Bag items: removed [1,2])",
                             "undefine Health", "define  Life"}) {
        CHECK_THAT(text, contains(part));
    }
}

TEST_CASE("find looks its names up again after each migration") {
    const Desk desk;
    play(desk);
    const std::vector<std::pair<std::string, std::string>> answers{
        {"--where 'Health.hp == 9'", "2 match 0v1 1"},
        {"--where 'Health.max == 50'", "3 match 0v1 1"},
        {"--where 'len(Bag) == 2'", "3 match 0v1 1"},
        {"--where 'Health.points == 7'", "4 match 0v1 1"},
        {"--with Life", "5 match 0v1 1"},
        {"hero --where 'Life.points < 7'", "6 match 0v1 1"},
        {R"(--where 'Curse == "boo"')", "8 match 0v1 1"},
        {"--with Health --without Blessed", "2 match 0v1 1"},
        {"--where 'Health.hp == 7'", "status 1"},
        {"--where 'Health.points == 5'", "status 1"},
        {"--without Health", "status 1"},
        {"--where 'Health.mana == 7'", "status 2"},
    };
    for (const auto& [arguments, answer] : answers) {
        CAPTURE(arguments);
        CHECK(desk.found(arguments) == answer);
    }
}

TEST_CASE("a new enum value and a replaced template convert nothing") {
    const Desk desk;
    const auto schema = [](const std::string& moods, const std::string& mood) {
        return "enum Mood : byte {" + moods + "} struct Mind { mood: Mood; }" +
               R"(table Npc (template) { mind: Mind (init: "{\"mood\": \")" + mood + R"(\"}"); })";
    };
    migrate(desk, schema("Calm, Sad", "Sad"));
    desk.out("ecsctl spawn --template Npc");
    migrate(desk, schema("Calm, Sad, Mad", "Mad"));
    desk.out("ecsctl set 0v1 Mind.mood=Mad");
    for (const std::string command : {"journal world", "diff world 2 3"}) {
        CHECK_THAT(desk.text("ecsd " + command), contains("add the value Mad"));
        CHECK_THAT(desk.text("ecsd " + command), contains("replace the template"));
    }
    CHECK_THAT(desk.text("ecsd diff world 4 2"), contains("drop the value Mad"));
    CHECK(desk.text("ecsd history world 0v1") == R"(
spawn   0v1 Mind={"mood":"Sad"}
set     0v1 Mind mood: "Sad" -> "Mad"
)");
    CHECK(desk.found("--where 'Mind.mood == Mad'") == "4 match 0v1 1");
}

}  // namespace ecsd::test::migration_test
