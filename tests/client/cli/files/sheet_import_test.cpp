#include <string>

#include "client/cli/sample_files.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::sheet_import_test {

void prepare(const Shell& shell) {
    for (const char* sample : {"realm.fbs", "items.csv"}) {
        shell.folder.write(sample, read_sample(sample));
    }
    shell.out("ecsctl define realm.fbs && ecsctl spawn --name hero");
}

TEST_CASE("the sample sheet gives the same world as its German twin") {
    const Shell clean;
    prepare(clean);
    CHECK(clean.out("ecsctl import items.csv") == R"({"imported":5})");
    CHECK_THAT(clean.out("ecsctl get sword"),
               contains(R"({"price":120,"weight":3.5,"rarity":"Rare","stackable":false})") &&
                   contains(R"({"parent":"0v1"})") && contains("Sword, long"));

    const Shell german;
    prepare(german);
    german.folder.write("ITEMS.CSV", as_saved_on_windows(R"(Gegenstände;;;;;;
;;;;;;
Name;Label;Item Price;Item Weight;Item Rarity;Item Stackable;Inside Parent
sword;Sword, long;120 €;3,5;rare;FALSCH;hero
bag;Leather bag;15 €;0,8;common;FALSCH;hero
arrow;Arrow;1 €;0,05;common;WAHR;bag
potion;"Potion ""Élan""";40 €;0,25;rare;WAHR;bag
crown;Crown of the north;12.500 €;1,125;epic;FALSCH;
)"));
    CHECK_THAT(german.refusal("ecsctl import ITEMS.CSV"),
               contains(R"(ITEMS.CSV: row 8: column C (Item Price): "12.500 €" is ambiguous)") &&
                   contains("Nothing was imported."));
    german.out("ecsctl import --decimal comma ITEMS.CSV");
    CHECK(german.out("ecsctl hash") == clean.out("ecsctl hash"));
}

TEST_CASE("a sheet with the title of a section imports nothing") {
    const Shell shell;
    prepare(shell);
    shell.folder.write("parts.csv", "name,Item.price\nWeapons,\naxe,80\n");
    CHECK_THAT(shell.refusal("ecsctl import parts.csv"), contains("row 2: it has only a name"));
}

TEST_CASE("what the world refuses of a sheet is named by its row") {
    const Shell shell;
    prepare(shell);
    const auto refusal = [&](const std::string& rows) {
        return shell.refusal(
            "ecsctl import --format csv -",
            "Players\n\nname,Account.id,Wallet.gold,Inside.parent\na,1,1,\n" + rows);
    };
    CHECK_THAT(refusal("b,1,1,"),
               contains("1 ecsctl: <stdin>: row 5: ") && contains("used on row 4"));
    CHECK_THAT(refusal("b,2,-1,"),
               contains("1 ecsctl: <stdin>: row 5: ") && contains("at least 0"));
    CHECK_THAT(refusal("b,2,1,heor"), contains("<stdin>: row 5: ") && contains("\"heor\""));
    CHECK_THAT(refusal("hero,2,1,"),
               contains("1 ecsctl: <stdin>: row 5: the name \"hero\" is taken"));
    CHECK_THAT(shell.refusal("ecsctl import - < items.csv"), contains("pass --format csv"));
    CHECK_THAT(shell.refusal("ecsctl import --verbatim village.jsonl"), contains("for a sheet"));
    CHECK(shell.out("ecsctl query --count") == "1");
    CHECK(shell.out("ecsctl import --format csv --verbatim -", "name\n#N/A\n") ==
          R"({"imported":1})");
}

}  // namespace ecsd::test::sheet_import_test
