#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "client/cli/pseudo_terminal.hpp"
#include "client/cli/shell.hpp"
#include "schema/sheet/plain_csv.hpp"
#include "support/catch.hpp"

namespace ecsd::test::csv_output_test {

using Catch::Matchers::StartsWith;

constexpr std::string_view shop_schema = R"(include "ecsd.fbs";
    namespace shop;
    enum Rarity : ubyte { Common, Rare }
    struct Wallet { gold: ulong; debt: long; }
    struct Item { weight: float; rarity: Rarity; slots: [bool:2]; owner: ecsd_types.Handle; }
    table Label { text: string; }
    table Cursed {}
    table Bag (collection: "array_ring", capacity: "4") { items: [int]; }
    table Quest { title: string; gold: int; }
    table note { text: string; })";

void open_shop(const Shell& shell, const std::string& then) {
    shell.folder.write("shop.fbs", shop_schema);
    shell.out("set -e; ecsctl define shop.fbs\n" + then);
}

/// A line for each row, of only the cells under these headings, with `|` between them.
std::string picked(const std::string& csv, const std::vector<std::string>& headings) {
    CAPTURE(csv);
    const auto rows = read_csv(csv + '\n');
    std::string lines;
    for (std::size_t row = 1; row < rows.size(); ++row) {
        REQUIRE(rows[row].size() == rows[0].size());
        for (const auto& heading : headings) {
            REQUIRE(std::ranges::count(rows[0], heading) == 1);
            lines += rows[row][std::ranges::find(rows[0], heading) - rows[0].begin()];
            lines += &heading == &headings.back() ? '\n' : '|';
        }
    }
    return lines;
}

TEST_CASE("query, export and aggregate print exact numbers and guarded text as CSV") {
    const Shell shell;
    open_shop(shell, R"(
        ecsctl spawn --name =ada Wallet.gold=18446744073709551615 Wallet.debt=-5 Label=$'@a\e[2J'
        ecsctl spawn --name gone
        ecsctl spawn Item='{"weight":0.1,"rarity":"Rare","slots":[true,false],"owner":"gone"}' \
            Cursed 'Label={"text":""}' 'Bag=[1,2]' 'Quest={"title":"a;=b"}'
        ecsctl spawn 'Bag={"items":[],"capacity":9}'; ecsctl despawn gone)");
    const std::string whole =
        R"(entity,"name","ttl","Wallet.gold","Wallet.debt","Item.weight","Item.rarity",)"
        R"("Item.slots[0]","Item.slots[1]","Item.owner","Label","Cursed","Bag","Quest")"
        "\n0v1,\"'=ada\",,18446744073709551615,-5,,,,,,\"'@a\x1b[2J\",false,,\n"
        R"(2v1,,,,,0.1,Rare,true,false,1v1,"'",true,"[1,2]","{""title"":""a\u003b=b"",""gold"":0}")"
        "\n"
        R"(3v1,,,,,,,,,,,false,"{""items"":[],""capacity"":9}",)";
    CHECK(shell.out("ecsctl query --order-by @entity --format csv") == whole);
    CHECK(picked(shell.out("ecsctl export 2v1 --format csv"), {"entity", "Item.owner"}) ==
          "2v1|null\n");
    CHECK(shell.out("ecsctl export --with Cursed --where 'Wallet.gold > 0' --format csv") ==
          R"(entity,"name","ttl","Cursed")");
    CHECK(
        shell.out("ecsctl query --show Cursed,note --order-by '@entity desc' --limit 2 "
                  "--format csv > a.csv; ecsctl query --count --format csv >> a.csv; cat a.csv") ==
        "\uFEFFentity,\"name\",\"ttl\",\"Cursed\",\"note\"\n3v1,,,false,\n2v1,,,true,\n"
        "\"count\"\n3");
    CHECK(shell.out("ecsctl aggregate --by 'Label as who' --format csv -- "
                    "'sum(Wallet.debt) as debt' 'max(Wallet.gold)' | head -3") ==
          "\"who\",\"debt\",\"max(Wallet.gold)\"\n\"'\",0,\n"
          "\"'@a\x1b[2J\",-5,18446744073709551615");
    CHECK(shell.out("ecsctl aggregate --with note --by ' -Wallet.debt' --format csv") ==
          R"("'-Wallet.debt")");
    CHECK(on_terminal(shell, "ecsctl query --with Wallet --show Label --format csv") ==
          "entity,\"name\",\"ttl\",\"Label\"\n0v1,\"'=ada\",,\"'@a\\u001b[2J\"\n");
    CHECK_THAT(on_terminal(shell, "ecsctl query --format json"), StartsWith(R"({"entity":)"));
}

TEST_CASE("a sheet that was printed changes nothing as an upsert, and fills an empty world") {
    const Shell shell;
    open_shop(shell, "");
    std::string entities;
    int count = 0;
    for (const std::string_view text : {"=1", "'=1", "'tis", "", "'", " ", R"(a;-b\r\n@c\t\"d\")",
                                        "#N/A", "1.23457E+17", R"(\u0000é)", "null"}) {
        entities += fmt::format(
            R"({{"name":"{0} {1}","components":{{"Label":"{0}","note":"{0}","Cursed":{{}},)"
            R"("Quest":{{"title":"{0}"}},"Bag":{{"items":[-1],"capacity":{1}}},)"
            R"("Wallet":{{"gold":"1000000000000000000"}},"Item":{{"weight":"-Infinity"}}}}}})",
            text, ++count);
    }
    shell.out("ecsctl import -", entities + R"({"components":{"Bag":[]}})");
    const auto hash = shell.out("ecsctl hash");
    shell.out("ecsctl query --format csv > a.csv && ecsctl import --upsert a.csv");
    CHECK(shell.out("ecsctl hash") == hash);

    const Shell copy;
    open_shop(copy, "");
    copy.out("ecsctl import --format csv -", shell.out("ecsctl export --format csv"));
    const std::string without_handles = "ecsctl export | cut -d, -f2- | sort";
    CHECK(copy.out(without_handles) == shell.out(without_handles));
}

TEST_CASE("what CSV cannot say is refused before anything is printed") {
    const Shell shell;
    open_shop(shell, "echo 'struct Wide { cells: [ubyte:16384]; }' > w.fbs; ecsctl define w.fbs");
    const auto refusal = [&](const std::string& flags) {
        return shell.refusal("ecsctl query --format csv " + flags);
    };
    CHECK_THAT(refusal("--json"), contains("either --json or --format csv"));
    CHECK(refusal("--explain") == "2 ecsctl: give either --explain or --format csv");
    CHECK_THAT(refusal("--show 'Bag[-1:]'"), contains("--show takes no range"));
    CHECK_THAT(refusal("--show Wide"), contains("more than 16384 columns"));
}

struct Chronicle {
    TemporaryDirectory data;
    Shell shell{{"--data", data.path()}};

    /// What `ecsctl history` prints, which `ecsd history` must print too.
    std::string history(const std::string& operands) const {
        auto csv = shell.out("ecsctl history --format csv " + operands);
        CHECK(shell.out(fmt::format("ecsd history --format csv '{}' {}", data.path().string(),
                                    operands)) == csv);
        return csv;
    }
};

TEST_CASE("a history as CSV has a row for each change, with who made it and what it left") {
    const Chronicle world;
    open_shop(world.shell, R"(ecsctl spawn Wallet.gold=9007199254740993
        ecsctl set 0v1 Wallet.gold=2 Cursed note=x --as =bot --note $'-1\n+2'
        ecsctl push 0v1 Bag 7 8; ecsctl remove 0v1 Cursed Wallet; ecsctl despawn 0v1)");
    const auto csv = world.history("0v1");
    CHECK(picked(csv, {"sequence", "kind", "component", "Wallet.gold", "Cursed", "shop.note", "Bag",
                       "added", "length"}) ==
          "2|spawn||9007199254740993|false||||\n"
          "3|set|Wallet|2|||||\n"
          "3|add|Cursed||true||||\n"
          "3|add|note|||x|||\n"
          "4|add|Bag||||[]||\n"
          "4|push|Bag|||||[7,8]|2\n"
          "5|remove|Cursed||false||||\n"
          "5|remove|Wallet||||||\n"
          "6|despawn|||||||\n");
    CHECK(picked(world.history("0v1 Wallet.gold --since 3 --limit 1"),
                 {"entity", "client", "note", "Wallet.gold"}) == "0v1|'=bot|'-1\n'+2|2\n");
    CHECK_THAT(world.history("0v1 Item.slots --since 3 --until 3"),
               Catch::Matchers::EndsWith(R"("cascade_from","Item.slots[0]","Item.slots[1]")"));
    CHECK(picked(world.shell.out("ecsctl query --at 2 --format csv"), {"Wallet.gold"}) ==
          "9007199254740993\n");
    CHECK_THAT(world.shell.refusal("ecsctl history nobody --format csv"), StartsWith("1 "));
}

TEST_CASE("what a history asks for keeps its columns through a migration") {
    const Chronicle world;
    open_shop(world.shell, R"sh(ecsctl spawn Wallet.gold=1 Wallet.debt=-1
        echo 'include "ecsd.fbs"; namespace shop;
            struct Purse (was: "Wallet") { gems: int; debt: long; coins: ulong (was: "gold"); }' > p.fbs
        ecsctl define --migrate p.fbs 2>&1; ecsctl set 0v1 Purse.coins=2)sh");
    CHECK(picked(world.history("0v1"), {"kind", "Wallet.debt", "Purse.debt", "Purse.coins"}) ==
          "spawn|-1||\nconvert||-1|1\nset||-1|2\n");
    CHECK(picked(world.history("0v1 Purse"), {"Purse.debt", "Purse.gems"}) == "-1|\n-1|0\n-1|0\n");
    const auto steps = world.history("0v1 Wallet.gold --every 1h");
    CHECK_THAT(steps,
               StartsWith(R"("sequence","time","kind","entity","name","component","Purse.coins")"));
    CHECK(picked(steps, {"sequence", "Purse.coins"}) == "2|1\n4|2\n");
}

TEST_CASE("a history too long for memory needs a temporary file, and says so if it gets none") {
    const Chronicle world;
    open_shop(world.shell, R"(ecsctl spawn Label=$(printf %0100000d 1)
        ecsctl set 0v1 Cursed)");
    const std::string history = "ecsctl history 0v1 --every 1us --format csv";
    CHECK_THAT(world.shell.refusal("TMPDIR=nowhere " + history), contains(R"(file in "nowhere")"));
}

TEST_CASE("CSV tells a limited token nothing of what it may not read") {
    const TemporaryDirectory files;
    const auto access = (files.path() / "access").string();
    const auto add_token = [&](const std::string& rest) {
        return run({"sh", "-c",
                    fmt::format("{}/ecsctl token add '{}' {}", ECSCTL_DIR, access, rest)})
            .out.substr(0, 32);
    };
    const auto ops = "export ECSD_TOKEN=" + add_token("ops --write all --may all") + '\n';
    const auto clerk = "export ECSD_TOKEN=" + add_token("clerk --read Wallet --may history") + '\n';
    const Shell shell({"--data", files.path() / "world", "--access", access});
    shell.folder.write("shop.fbs", shop_schema);
    shell.out(ops + R"(ecsctl define shop.fbs
        ecsctl spawn --name secret --note secret Wallet.gold=3 Label=secret Cursed)");

    const std::string sheet = "entity,\"name\",\"ttl\",\"Wallet.gold\",\"Wallet.debt\"\n0v1,,,3,0";
    CHECK(shell.out(clerk + "ecsctl query --format csv") == sheet);
    CHECK(shell.out(clerk + "ecsctl export --format csv") == sheet);
    const auto csv = shell.out(clerk + "ecsctl history 0v1 --format csv");
    CHECK(picked(csv, {"token", "name", "note", "Wallet.gold"}) == "ops|||3\n");
    CHECK_THAT(csv, !contains("Label") && !contains("Cursed") && !contains("secret"));
    CHECK_THAT(shell.refusal(clerk + "ecsctl query --show Label --format csv"), contains("Label"));
}

}  // namespace ecsd::test::csv_output_test
