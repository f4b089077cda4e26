#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::kinds_test {

using Items = std::vector<std::uint32_t>;

/// Edits two entities' collections with one command at a time, and keeps its own account.
class Editor {
public:
    Editor(const Desk& desk, std::size_t capacity)
        : client_(desk.connect("game")), capacity_(capacity), entities_(client_.spawn(2).value()) {}

    std::array<Lines, 2> histories;

    void push(const std::vector<Items>& given, std::uint32_t keep) {
        client_.push_each(entities_, "C", given, {.keep = keep}).value();
        for (std::size_t i = 0; i < 2; ++i) {
            if (histories.at(i).empty()) {
                histories.at(i).emplace_back("add,component:C,old:null,new:{items:[]}");
            }
            const auto size = items_.at(i).size();
            const auto kept = std::min({size + given[i].size(), std::size_t{keep}, capacity_});
            const auto added = std::min(given[i].size(), kept);
            splice(i, "push", 0, size + added - kept,
                   {given[i].end() - static_cast<std::ptrdiff_t>(added), given[i].end()});
        }
    }

    void edit(Random& random) {
        const auto any = [&] { return random.below(1000U); };
        const auto& [first, second] = items_;
        const auto choice = first.empty() || second.empty() ? 0 : random.below(8);
        if (choice < 3) {
            push({{any(), any(), any()}, {any(), any()}}, 1 + random.below(6U));
            return;
        }
        const std::array at{random.below(first.size()), random.below(second.size())};
        const std::vector numbers{static_cast<std::int64_t>(at[0]),
                                  static_cast<std::int64_t>(at[1])};
        const Items fresh{1000 + any(), 2000 + any()};
        const Items held{first[at[0]], second[at[1]]};
        const bool is_newest = random.one_in(2);
        auto batch = client_.batch();
        choice == 3   ? (void)batch.pop_raw(entities_, "C", {.newest = is_newest})
        : choice == 4 ? (void)batch.trim(entities_, "C", numbers)
        : choice == 5 ? (void)batch.set_at(entities_, "C", numbers, fresh)
        : choice == 6 ? (void)batch.erase_at(entities_, "C", numbers)
                      : (void)batch.erase_value(entities_, "C", held);
        batch.execute().value();
        for (std::size_t i = 0; i < 2; ++i) {
            const auto& items = items_.at(i);
            const auto oldest = std::ranges::find(items, held[i]) - items.begin();
            choice == 3   ? splice(i, "pop", is_newest ? items.size() - 1 : 0, 1)
            : choice == 4 ? splice(i, "trim", 0, items.size() - at.at(i))
            : choice == 5 ? splice(i, "set_at", at.at(i), 1, {fresh[i]})
            : choice == 6 ? splice(i, "erase_at", at.at(i), 1)
                          : splice(i, "erase_value", static_cast<std::size_t>(oldest), 1);
        }
    }

private:
    void splice(std::size_t i, std::string_view kind, std::size_t index, std::size_t count,
                const Items& added = {}) {
        auto& items = items_.at(i);
        const auto first = items.begin() + static_cast<std::ptrdiff_t>(index);
        const Items removed(first, first + static_cast<std::ptrdiff_t>(count));
        const auto gap = items.erase(first, first + static_cast<std::ptrdiff_t>(count));
        items.insert(kind == "set_at" ? gap : items.end(), added.begin(), added.end());
        histories.at(i).push_back(
            fmt::format("{},component:C,index:{},removed:[{}],added:[{}],length:{}", kind, index,
                        fmt::join(removed, ","), fmt::join(added, ","), items.size()));
    }

    Client client_;
    std::size_t capacity_;
    std::vector<Entity> entities_;
    std::array<Items, 2> items_;
};

TEST_CASE("history shows each edit of every kind of collection as a model does") {
    const auto [attributes, capacity] = GENERATE(table<std::string, std::size_t>({
        {R"("queue")", 99},
        {R"("list", sparse)", 99},
        {R"("fixed_list", capacity: "6")", 6},
        {R"("fixed_ring", capacity: "4")", 4},
        {R"("array_ring", capacity: "3")", 3},
    }));
    CAPTURE(attributes);
    const Desk desk;
    desk.folder.write("c.fbs", fmt::format(R"(include "ecsd.fbs";
        table C (collection: {}) {{ items: [uint]; }})",
                                           attributes));
    desk.out("ecsctl define c.fbs");
    Editor editor(desk, capacity);
    Random random(capacity);
    for (int round = 0; round < 60; ++round) {
        editor.edit(random);
    }
    // Requests 3 to 62 are the edits, and the first has two lines.
    const auto history = [&](std::size_t slot, int since) {
        return lines_of(desk.out(fmt::format(
            R"(ecsd history world {}v1 --since {} | tr -d '"' | sed -E 's/.*kind:|entity:.v1,|.$//g')",
            slot, since)));
    };
    CHECK(history(0, 3) == editor.histories[0]);
    CHECK(history(1, 33) == Lines(editor.histories[1].end() - 30, editor.histories[1].end()));
}

TEST_CASE("history shows where an inserted element went, and what a full ring dropped") {
    const Desk desk;
    desk.folder.write("c.fbs", R"(include "ecsd.fbs";
        table C (collection: "fixed_ring", capacity: "3") { items: [uint]; })");
    desk.out(R"(ecsctl define c.fbs; ecsctl spawn --name a C=[1,2]
        ecsctl insert a C --index 1 7; ecsctl insert a C --index -2 8)");
    CHECK_THAT(desk.text("ecsd history world a"), contains(R"(
insert  0v1 "a" C added [7] at 1, length 3
insert  0v1 "a" C removed [1] at 0, added [8] at 1, length 3
)"));
    CHECK_THAT(desk.out("ecsd history world a"),
               contains(R"("index":1,"removed":[1],"added":[8],"length":3)"));
    CHECK_THAT(desk.text("ecsd journal world"), contains("insert  0v1 C index=-2 elements=[8]"));
}

TEST_CASE("every command shows text and collections and documents and templates") {
    const Desk desk;
    desk.out(R"(ecsctl define trails.fbs
        ecsctl spawn --name hero Label=$'a\e[2Jb' Quest='{"title":"rats","steps":["a","b"]}' \
            TrailArrayRing='{"capacity":2}'
        ecsctl push --keep 4 hero Inventory 3 7 9
        ecsctl set hero 'Inventory[-1]=8' Inventory-=3
        ecsctl pop --newest hero Inventory; ecsctl clear hero Inventory; ecsctl clear hero Inventory
        ecsctl set hero Label=c Quest='{"title":"rats","reward":5,"steps":["a","x","b"]}'
        ecsctl set hero TrailArrayRing='{"capacity":1}'
        ecsctl push hero TrailArrayRing '{"x":1}' '{"x":2}'
        ecsctl spawn --template QueueCharacter --count 20 Prefab.id=8)");
    CHECK(desk.text("ecsd history world hero") == R"(
spawn   0v1 game.Label={"text":"a\u001b[2Jb"} game.Quest={"title":"rats","reward":10,"steps":["a","b"]} game.TrailArrayRing={"points":[],"capacity":2}
rename  0v1 null -> "hero"
add     0v1 "hero" game.Inventory={"items":[]}
push    0v1 "hero" game.Inventory added [3,7,9], length 3
set_at  0v1 "hero" game.Inventory removed [9] at 2, added [8], length 3
erase_value 0v1 "hero" game.Inventory removed [3] at 0, length 2
pop     0v1 "hero" game.Inventory removed [8] at 1, length 1
trim    0v1 "hero" game.Inventory removed [7] at 0, length 0
set     0v1 "hero" game.Label text: "a\u001b[2Jb" -> "c"
set     0v1 "hero" game.Quest reward: 10 -> 5, steps: added ["x"] at 1, length 2 -> 3
set     0v1 "hero" game.TrailArrayRing capacity: 2 -> 1
push    0v1 "hero" game.TrailArrayRing added [{"x":2.0,"y":0.0,"z":0.0}], length 1
)");
    CHECK(desk.text("ecsd journal world --component Inventory") == R"(
define  game.Inventory (list) {items: [uint]}
push    0v1 game.Inventory elements=[3,7,9] keep=4
set_at  0v1 game.Inventory index=-1 elements=[8]
erase_value 0v1 game.Inventory elements=[3]
pop     0v1 game.Inventory count=1 end="newest"
trim    0v1 game.Inventory length=0
trim    0v1 game.Inventory length=0
)");
    CHECK(desk.text("ecsd diff world 2 10") == R"(
set     0v1 "hero" game.Label text: "a\u001b[2Jb" -> "c"
set     0v1 "hero" game.Quest reward: 10 -> 5, steps: added ["x"] at 1, length 2 -> 3
set     0v1 "hero" game.TrailArrayRing points: added [{"x":2.0,"y":0.0,"z":0.0}] at 0, length 0 -> 1, capacity: 2 -> 1
add     0v1 "hero" game.Inventory={"items":[]}
)");
    CHECK(desk.text("for c in Label Quest TrailQueue QueueCharacter; do\n"
                    "ecsd journal world --component $c; done") == R"(
define  game.Label (text) {text: string}
spawn   0v1 game.Label={"text":"a\u001b[2Jb"}
set     0v1 game.Label={"text":"c"}
define  game.Quest (document) {title: string, reward: int, steps: [string]}
spawn   0v1 game.Quest={"title":"rats","reward":10,"steps":["a","b"]}
set     0v1 game.Quest={"title":"rats","reward":5,"steps":["a","x","b"]}
define  game.TrailQueue (queue) {points: [game.Position]}
spawn   1v1..20v1 (20 entities) game.TrailQueue={"points":[]}
define  game.QueueCharacter (template, extends game.Character) {trail: game.TrailQueue}
)");
    CHECK(desk.brief("ecsd journal world --component TrailArrayRing") ==
          Lines{("1 ecsctl define,component:game.TrailArrayRing,component_kind:collection,"
                 "collection:array_ring,capacity:64,sparse:false,fields:[{name:points,type:[game."
                 "Position]}]"),
                "2 ecsctl spawn,entity:0v1,values:{game.TrailArrayRing:{points:[],capacity:2}}",
                "9 ecsctl set,entity:0v1,values:{game.TrailArrayRing:{points:[],capacity:1}}",
                ("10 ecsctl push,entity:0v1,component:game.TrailArrayRing,"
                 "elements:[{x:1.0,y:0.0,z:0.0},{x:2.0,y:0.0,z:0.0}]")});
    CHECK(desk.found("--where 'len(Inventory) == 1'") == "5 match 0v1 1");
    CHECK(desk.found("--where 'Inventory contains 8'") == "4 match 0v1 1");
    CHECK(desk.found(R"(--where 'Label == "c"')") == "8 match 0v1 1");
    CHECK(desk.found("--where 'TrailArrayRing contains (x > 0)'") == "10 match 0v1 1");
    CHECK(desk.run("ecsd find world --with Character").status == 2);
}

TEST_CASE("find sees a name pass to an entity that a collection holds") {
    const Desk desk;
    desk.folder.write("c.fbs", R"(include "ecsd.fbs"; table Note { text: string; }
        table Friends (collection: "list") { all: [ecsd_types.Handle]; })");
    desk.out(R"(ecsctl spawn --count 3; ecsctl define c.fbs
        ecsctl push 0v1 Friends 1v1 2v1; ecsctl rename 2v1 king)");
    CHECK(desk.found(R"(--where 'Friends contains "king" or Note == "nobody"')") ==
          "4 match 0v1 1");
}

TEST_CASE("long values are cut in text and whole in JSON and their differences are short") {
    const Desk desk;
    desk.out(R"sh(ecsctl define trails.fbs
        list() { echo "Inventory=[$(echo "$@" | tr ' ' ,)]"; }
        long=$(printf 'é%.0s' {1..300})
        ecsctl spawn $(list {1000..1999}) Label=${long}a
        ecsctl set 0v1 $(list {1002..2000})
        ecsctl set 0v1 $(list {1002..1499} 5 {1501..1998} 6 2000)
        ecsctl set 0v1 $(list {1002..1499} {1501..1998} 6 2000) Label=${long}b
        ecsctl set 0v1 $(list {3001..3998}))sh");
    for (const std::string command : {"journal world --since 2 --until 2", "diff world 1 2"}) {
        const auto text = desk.text("ecsd " + command);
        CHECK(text.size() < 500);
        CHECK_THAT(text, contains("é..."));
    }
    CHECK_THAT(desk.text("ecsd history world 0v1 --until 2"), contains("... (1000 elements)"));
    CHECK(desk.text("ecsd history world 0v1 --since 3 --until 5") == R"(
set     0v1 game.Inventory items: removed [1000,1001] at 0, added [2000] at 998, length 1000 -> 999
set     0v1 game.Inventory items[498]: 1500 -> 5, items[997]: 1999 -> 6
set     0v1 game.Inventory items: removed [5] at 498, length 999 -> 998
set     0v1 game.Label text: ...ééééééééééa" -> ...ééééééééééb"
)");
    CHECK(desk.text("ecsd diff world 5 6").ends_with("items[15]: 1017 -> 3016, and 982 more\n"));
    for (const std::string command : {"history world 0v1", "journal world", "diff world 1 2"}) {
        CHECK_THAT(desk.out("ecsd " + command), contains("1998,1999]}"));
    }
}

TEST_CASE("times to live are as of each record and an expiry is told from a despawn") {
    Desk desk;
    desk.out(R"(ecsctl spawn --name spark --ttl 3550s; ecsctl ttl spark 250s; ecsctl ttl spark none
        ecsctl spawn --ttl 950s; ecsctl ttl spark 1ms
        while ecsctl get spark &> /dev/null; do sleep 0.01; done)");
    // It stops with a deadline pending, and so writes a record of the clock.
    desk.restart();
    desk.out("ecsctl despawn --note expired 1v1");
    CHECK(desk.text("ecsd history world spark --until 3; ecsd history world spark --since 6") == R"(
spawn   0v1
rename  0v1 null -> "spark"
set_ttl 0v1 "spark" ttl: null -> 35xx
set_ttl 0v1 "spark" ttl: 35xx -> 2xx
set_ttl 0v1 "spark" ttl: 2xx -> null
despawn 0v1 "spark" (expired)
)");
    CHECK(desk.text("ecsd journal world --since 2 --until 3; ecsd journal world --since 6") == R"(
set_ttl 0v1 ttl=2xx
set_ttl 0v1 ttl=null
despawn 0v1 (expired)
start   of the server
despawn 1v1
)");
    CHECK(desk.text("ecsd diff world 4 1; ecsd find world 1v1; ecsd history world 1v1 --since 5") ==
          R"(
set_ttl 0v1 "spark" ttl: null -> 35xx
despawn 1v1 ttl=9xx
match   1v1 ttl=9xx
despawn 1v1 ttl=9xx
)");
    CHECK_THAT(desk.screen("ecsd journal world"), contains(R"x("ecsd" (the server itself))x"));
    CHECK(desk.brief("ecsd history world spark --since 6") ==
          Lines{"6 ecsd despawn,entity:0v1,name:spark,ttl:0s,old:{},new:null,expired:true"});
    CHECK(desk.brief("ecsd journal world --client ecsd") ==
          Lines{"6 ecsd despawn,entity:0v1,expired:true"});
    CHECK(std::stod(member(desk.out("ecsd diff world 3 6 | tail -1"), "ttl")) < 950);
}

}  // namespace ecsd::test::kinds_test
