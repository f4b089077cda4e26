#include <string>

#include <fmt/format.h>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::collections_test {

/// What stands between the braces of `"components"`.
std::string values(const Shell& shell, const std::string& operands) {
    const auto entity = shell.out("ecsctl get " + operands);
    const auto start = entity.find(R"("components":{)") + 14;
    return entity.substr(start, entity.size() - start - 2);
}

TEST_CASE("text and collections and documents are taken as people type them") {
    const Shell shell;
    shell.out("ecsctl define trails.fbs && ecsctl spawn --name a Label Inventory");
    CHECK(values(shell, "a") == R"("game.Label":{"text":""},"game.Inventory":{"items":[]})");
    const auto after = [&](const std::string& operands, const std::string& component) {
        shell.out("ecsctl set a " + operands);
        const auto json = values(shell, "a " + component);
        return json.substr(json.find(':') + 1);
    };
    CHECK(after(R"(Inventory='{"items":[3,7]}')", "Inventory") == R"({"items":[3,7]})");
    CHECK(after("Inventory='[4]'", "Inventory") == R"({"items":[4]})");
    CHECK(after("inventory.ITEMS='[5, 6.0]'", "Inventory") == R"({"items":[5,6]})");
    CHECK(after("'Inventory[0]=1' 'Inventory.items[-1]=2'", "Inventory") == R"({"items":[1,2]})");
    CHECK(after("Inventory+=9 Inventory=[8] Inventory.items+=[3,4] Inventory-=3", "Inventory") ==
          R"({"items":[8,4]})");
    CHECK(after("Inventory={}", "Inventory") == R"({"items":[]})");

    CHECK(after("Label=a=b[0]+=c", "Label") == R"({"text":"a=b[0]+=c"})");
    CHECK(after("Label=null", "Label") == R"({"text":"null"})");
    CHECK(after(R"(Label='{"text":"é\n"}')", "Label") == R"({"text":"é\n"})");
    CHECK(after(R"(Label='"x"')", "Label") == R"({"text":"x"})");
    CHECK(after(R"(Label.text='"x" {y}')", "Label") == R"({"text":"\"x\" {y}"})");
    CHECK(after("Label.text=", "Label") == R"({"text":""})");

    CHECK(after(R"(Quest='{"title":"Rats","steps":["find"]}')", "Quest") ==
          R"({"title":"Rats","reward":10,"steps":["find"]})");
    CHECK(after(R"(TrailArrayRing='{"points":[],"capacity":8}')", "TrailArrayRing") ==
          R"({"points":[],"capacity":8})");
    CHECK(after("TrailArrayRing=[]", "TrailArrayRing") == R"({"points":[],"capacity":8})");
}

TEST_CASE("every kind of collection takes every edit and with negative numbers") {
    const Shell shell;
    const std::string kind = GENERATE("queue", "fixed_ring", "fixed_list", "list", "array_ring");
    const auto* capacity = kind == "queue" || kind == "list" ? "" : R"(, capacity: "9")";
    shell.folder.write("s.fbs", fmt::format(R"(include "ecsd.fbs"; table C (collection: "{}"{}) )"
                                            "{{ n: [float]; }}",
                                            kind, capacity));
    CHECK(shell.out(R"sh(set -e; ecsctl define s.fbs > out; ecsctl spawn --name a > out
        show() { ecsctl get a "$1" | grep -o '\[.*\]'; }
        ecsctl push a C -1 -.5 -Infinity '[4,5]' -6e0 7; show C
        show 'C[-2:]'; show 'C.n[1:3]'; show 'C[:1]'; show 'C[-3]'; show 'C[-3:-1]'; show 'C[9:]'
        ecsctl pop a C; ecsctl pop --newest --count 2 a C
        ecsctl erase a C -.5; ecsctl erase a C --index -2; show C
        ecsctl push --keep 3 a C 8 9; show C
        ecsctl trim a C 1; show C
        ecsctl clear a C; show C)sh") == R"([-1.0,-0.5,"-Infinity",4.0,5.0,-6.0,7.0]
[-6.0,7.0]
[-0.5,"-Infinity"]
[-1.0]
[5.0]
[5.0,-6.0]
[]
-1.0
-6.0
7.0
["-Infinity",5.0]
[5.0,8.0,9.0]
[9.0]
[])");
}

TEST_CASE("insert drops the oldest element of a full ring, and is refused by a full list") {
    const Shell shell;
    const std::string kind = GENERATE("fixed_ring", "fixed_list", "array_ring");
    shell.folder.write("s.fbs", fmt::format(R"(include "ecsd.fbs"; table C (collection: "{}", )"
                                            R"(capacity: "3") {{ n: [int]; }})",
                                            kind));
    shell.out("ecsctl define s.fbs; ecsctl spawn --name a C=[1]");
    const auto after = [&](const std::string& words) {
        return shell.out("ecsctl insert a C " + words + R"(; ecsctl get a C | grep -o '\[.*\]')");
    };
    CHECK(after("--index -1 -3") == "[1,-3]");
    CHECK(after("--index 1 2") == "[1,2,-3]");
    CHECK_THAT(shell.refusal("ecsctl insert a C --index 0 9"), contains("is full, at 3 elements"));
    CHECK_THAT(shell.refusal("ecsctl insert a C --index 4 9"),
               contains("index 4: its length is 3"));
    CHECK_THAT(shell.refusal("ecsctl insert a C 9"), contains("needs --index"));
    CHECK_THAT(shell.out("ecsctl insert a C --skip --index -4 9"), contains("collection_full"));
    if (kind == "fixed_list") {
        CHECK_THAT(shell.refusal("ecsctl insert a C --index 2 9"), contains("is full"));
    } else {
        CHECK(after("--index 2 9") == "[2,9,-3]");
    }
}

TEST_CASE("a trade or an edit that cannot be made changes nothing and says why") {
    const Shell shell;
    shell.out("ecsctl define game.fbs trails.fbs && ecsctl spawn --name a Inventory=[3,7] Health");
    shell.out("ecsctl push a TrailFixedList $(yes {} | head -32)");
    const auto before = shell.out("ecsctl hash");
    const auto check = [&](const std::string& words, char status, const std::string& part) {
        const auto refusal = shell.refusal("ecsctl " + words);
        CAPTURE(words, refusal);
        CHECK(refusal.front() == status);
        CHECK_THAT(refusal, contains(part));
    };
    check("set a Health.hp=50 Inventory+=1 Inventory-=8", '1', "Inventory");
    check("set a Inventory-=7 Account.balance=50", '1', "Account");
    for (const std::string edit : {"push a Inventory 1", "pop a Inventory", "erase a Inventory 3",
                                   "trim a Inventory 1", "clear a Inventory", "ttl a 1h"}) {
        check(edit + " --if 'len(Inventory) > 2'", '1', "");
    }
    for (const std::string edit :
         {"pop a Inventory --count 3", "erase a Inventory 8", "erase a Inventory --index -3",
          "set a 'Inventory[2]=1'", "push a TrailFixedList {}", "trim a TrailList 1",
          "clear a TrailList", "set a Account.level=1"}) {
        check(edit, '1', "game.");
        CHECK_THAT(shell.out("ecsctl " + edit + " --skip"), contains(R"({"skipped":"a","reason")"));
    }

    check("set --skip a Inventory-=8 Health.hp=50", '2', "--skip");
    check("set a Inventory", '2', "game.Inventory={} makes it empty");
    check("set a Label", '2', "needs a value");
    check("set a Quest", '2', "needs a value");
    check("set a Quest.title=x", '2', "is a document");
    check("set a Label={x", '2', "Label.text=");
    check("set a Label.txet=x", '2', R"(Did you mean "text"?)");
    check("set a Label.text=$'\\xff'", '2', "UTF-8");
    check("set a Inventory=3,7", '2', "takes an array");
    check("set a Inventory+=", '2', "Inventory+=VALUE");
    check("set a Inventory-=[3,7]", '2', "one element");
    check("set a Health.hp+=1", '2', "not a collection. For arithmetic, use `ecsctl update`");
    check("set a 'Inventory[x]=1'", '2', "whole number");
    check("set a 'TrailList[0].x=1'", '2', "set whole");
    check("set a Character", '2', "--template");
    check("push a Label x", '2', "not a collection");
    check("push a Inventory 1 -2", '2', "out of range");
    check(R"(push a TrailList {"x":1})", '2', "Quote it for the shell");
    check("erase a Inventory", '2', "--index");
    check("erase a Inventory 3 --index 0", '2', "--index");
    check("trim a Inventory -1", '2', "whole number");
    check("pop a Inventory --count 4294967297", '2', "--count");
    check("get a 'Inventory[1:-1]'", '2', "same");
    check("get a 'Health[0]'", '2', "not a collection");
    check("spawn --template Health", '2', "not a template");
    check("query --with Character", '2', "template");
    check("ttl a soon", '2', "soon");
    CHECK(shell.out("ecsctl hash") == before);

    shell.out("ecsctl set a Inventory-=7 Health.hp=50 --if 'Inventory contains 3'");
    CHECK(values(shell, "a Inventory Health") ==
          R"("game.Inventory":{"items":[3]},"game.Health":{"hp":50,"max":0})");
}

TEST_CASE("what a spawn or an import omits is the template's") {
    const Shell shell;
    shell.folder.write("s.fbs", R"(include "ecsd.fbs"; struct H { hp: int; max: int; }
        table Bag (collection: "array_ring", capacity: "4") { n: [int]; } table Tag {}
        table T (template) { h: H (init: "{\"hp\":7,\"max\":9}");
                             bag: Bag (init: "{\"n\":[1],\"capacity\":2}"); })");
    shell.out("ecsctl define s.fbs");
    shell.out(R"(set -e; ecsctl spawn --template T --name a H='{"hp":1}' Bag Tag
        ecsctl spawn --template T --name b H.hp=1 Bag+=2 Bag+=3
        ecsctl import -)",
              R"({"name":"c","template":"T","components":{"H":{"hp":1},"Bag":{},"Tag":{}}}
                 {"name":"d","components":{"H":{"hp":1},"Bag":{},"Tag":{}}}
                 {"name":"e","template":"T"})");
    const auto of = [&](const std::string& name) { return values(shell, name + " H Bag"); };
    CHECK(of("a") == R"("H":{"hp":1,"max":9},"Bag":{"n":[1],"capacity":2})");
    CHECK(of("b") == R"("H":{"hp":1,"max":9},"Bag":{"n":[2,3],"capacity":2})");
    CHECK(values(shell, "c") == values(shell, "a"));
    CHECK(of("d") == R"("H":{"hp":1,"max":0},"Bag":{"n":[]})");
    CHECK(of("e") == R"("H":{"hp":7,"max":9},"Bag":{"n":[1],"capacity":2})");

    const auto stats = shell.out("ecsctl stats");
    CHECK_THAT(stats, !contains(R"("T")") && !contains(R"("collection_bytes":0,)"));
}

TEST_CASE("a time to live is given and read and cleared and ends its entity") {
    const Shell shell;
    shell.out("ecsctl spawn --name a --ttl 1000s && ecsctl spawn --name b");
    const auto left = Catch::Matchers::Matches(R"(.*"ttl":"9\d\d[.s].*)");
    shell.out("ecsctl import -", R"({"name":"c","ttl":"1000s"})");
    for (const std::string read :
         {"ttl a", "ttl c", "get a", "query --limit 1", "export | sed -n 1p"}) {
        CHECK_THAT(shell.out("ecsctl " + read), left);
    }
    CHECK_THAT(shell.out("ecsctl stats"), contains(R"("expiring":2,)"));
    CHECK(shell.out("ecsctl ttl a NONE; ecsctl ttl a") == R"({"ttl":null})");
    CHECK_THAT(shell.out("ecsctl get a"), !contains("ttl"));
    shell.out("ecsctl ttl b 1ms; while ecsctl get b &> out; do sleep 0.01; done");
    CHECK(shell.out("ecsctl query --count") == "2");
}

TEST_CASE("erase finds a zero of either sign, but prefers the one that it is given") {
    const Shell shell;
    shell.folder.write("floats.fbs", R"(include "trails.fbs";
        table Fs (collection: "list") { items: [float]; })");
    shell.out(R"(ecsctl define floats.fbs
        ecsctl spawn --name a Fs='[-0.0,1,0,"NaN",-0.0]' TrailList='[{"x":-0.0,"y":1}]')");
    const auto after = [&](const std::string& edit) {
        return shell.out("ecsctl " + edit + "; ecsctl get a");
    };
    CHECK_THAT(after("erase a Fs 0"), contains(R"([-0.0,1.0,"NaN",-0.0])"));
    CHECK_THAT(after("erase a Fs 0"), contains(R"([1.0,"NaN",-0.0])"));
    CHECK_THAT(after("set a Fs-=0 Fs-=NaN --if 'Fs contains 0'"), contains("[1.0]"));
    CHECK_THAT(shell.refusal("ecsctl erase a Fs 0"), contains("does not hold"));
    CHECK_THAT(shell.refusal("ecsctl erase a TrailList {}"), contains("does not hold"));
    CHECK_THAT(after(R"(erase a TrailList '{"y":1}')"), contains(R"("points":[])"));
}

}  // namespace ecsd::test::collections_test
