#include <string>
#include <string_view>

#include <fmt/format.h>

#include "client/cli/sheet/sheet_reading.hpp"
#include "support/catch.hpp"

#if __has_include(<catch2/matchers/catch_matchers_predicate.hpp>)
#include <catch2/matchers/catch_matchers_predicate.hpp>
#endif

namespace ecsd::test::cells_test {

const Reading verbatim{.sheet = {.is_verbatim = true}};

/// A sheet of one entity and one quoted cell.
std::string cell(std::string_view heading, std::string_view text, const Reading& reading = {}) {
    std::string quoted;
    for (const char c : text) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    return from_sheet(fmt::format("name,{}\na,\"{}\"\n", heading, quoted), reading);
}

auto refused(const std::string& cause) {
    return Catch::Matchers::Predicate<std::string>(
        [=](const std::string& text) {
            return text.starts_with("refused: s.csv: row ") &&
                   text.find(cause) != std::string::npos;
        },
        "is refused at a row, with " + cause);
}

TEST_CASE("a row gives what the same entity gives in JSON") {
    const std::string sheet =
        "entity,name,template,ttl,Label,Item.price,Item.rarity,Inside.parent,Player,Friends,Quest,"
        "Armor.percent[1],Armor.mode,Sound.clip\n"
        R"(4v1,ada,Hero,5m," x, y ",-3,Epic,bob,true,"[""4v1""]","{""title"":""t""}",9,Read Write,pop)"
        "\n,bob,,,,,,null,,,,,,\n";
    CHECK(from_sheet(sheet) == from_json(R"(
        {"entity":"4v1","name":"ada","template":"Hero","ttl":"5m","components":{"Label":" x, y ",
         "Item":{"price":-3,"rarity":"Epic"},"Inside":{"parent":"bob"},"Player":{},
         "Friends":["4v1"],"Quest":{"title":"t"},"Armor":{"percent":[0,9],"mode":"Read Write"},
         "Sound":{"clip":"pop"}}}
        {"name":"bob","components":{"Inside":{}}})"));
    CHECK(cell("Item.price", "7") ==
          R"("a" Item{"price":7,"weight":0.0,"rarity":"Common","stackable":false})");
}

TEST_CASE("an empty cell gives nothing, and leaves what the template gives") {
    CHECK(from_sheet("name,Label,Item.price,Player,Quest\na,\"\", ,,\n") == R"("a")");
    CHECK(cell("Label", "'") == R"("a" Label{"text":""})");
    CHECK(from_sheet("template,Player\nhero,FALSE\n") == R"("" from Hero not Player)");
    const cli::PlanOptions upsert{.keeps_given = true};
    const auto expected =
        from_json(R"({"template":"Hero","components":{"Bounds":{"min":{"x":1}}}})", upsert);
    CHECK_THAT(expected, contains(R"("min":{"x":1.0,"y":7.0})"));
    for (const char* sheet :
         {"template,Bounds.min.x,Bounds.min.y\nHero,1,", "template,Bounds.min\nHero,{\"x\":1}",
          "template,Bounds\nHero,{\"min\":{\"x\":1}}"}) {
        CHECK(from_sheet(sheet, {.plan = upsert}) == expected);
    }
}

TEST_CASE("numbers are read in the formats that spreadsheets give them") {
    for (const char* text : {" 1234.5 ", "1234,5", "1,234.50", "1.234,50", "1 234,5", "1'234.5",
                             "1\u00A0234,5", "1\u202F234,5\u00A0€", "$1,234.50", " $ 1,234.50 ",
                             "+1234.5", "1.2345E+03", "1,2345E+03", "01234.5"}) {
        CAPTURE(text);
        CHECK(cell("Spot.x", text) == R"("a" Spot{"x":1234.5,"y":0.0})");
    }
    for (const char* text : {"-1,234,567", "\u22121.234.567", "-$1,234,567.00", "$-1234567",
                             "-1 234 567 €", "-1234567,0", "-1.234567E+06"}) {
        CAPTURE(text);
        CHECK(cell("Account.gold", text) == R"("a" Account{"id":"0","gold":"-1234567"})");
    }
    CHECK_THAT(cell("Spot.x", "-Infinity"), contains(R"("x":"-Infinity")"));
    CHECK_THAT(cell("Item.price", "1e3"), contains(R"("price":1000,)"));
    for (const char* text : {"1,23,456", "12 34", "1.234,567.8", "1,234 567.5", "--1", "+-1", "$",
                             "-", "5 kg", "1e", "0x10", "1,234,"}) {
        CAPTURE(text);
        CHECK_THAT(cell("Spot.x", text), refused("column B (Spot.x): expected a number"));
    }
    CHECK_THAT(cell("Item.price", "2,5"), refused("expected a whole number"));
    CHECK_THAT(cell("Armor.percent[0]", "256"), refused("out of range for ubyte"));
    CHECK_THAT(cell("Spot.x", "50%"), refused("could mean 50 or 0.5"));
    CHECK_THAT(cell("Spot.x", "(5)"), refused("minus sign"));
    CHECK_THAT(cell("Spot.x", "=A1*2"), refused("formula"));
    for (const char* date : {"03. Mai", "3-May", "3/5/2026", "03.05.26", "2026-05-03"}) {
        CHECK_THAT(cell("Spot.x", date), refused("made a date"));
    }
}

TEST_CASE("a mark before three digits is read only where the sheet or the user settles it") {
    const auto ambiguous = refused("is ambiguous. Pass --decimal");
    CHECK(cell("Item.price", "1,234") ==
          R"(refused: s.csv: row 2: column B (Item.price): "1,234" is ambiguous. Pass --decimal )"
          "point if its comma groups thousands, or --decimal comma if it starts a fraction");
    CHECK_THAT(cell("Spot.x", "1,234"), ambiguous);
    CHECK_THAT(cell("Item.price", "1.000"), ambiguous);
    CHECK_THAT(from_sheet("Spot.x;Spot.y\n1.234;2\n"), ambiguous);
    CHECK_THAT(from_sheet("Spot.x,Player\n1.234,WAHR\n"), ambiguous);
    // A decimal mark alone does not show that the other mark groups digits.
    for (const char* sheet :
         {"Spot.x;Spot.y\n1.234;2,5", "Spot.x;Spot.y\n2,5;1.234", "Spot.x,Spot.y\n1.234,\"2,5\"",
          "Item.price;Spot.y\n1,234;2.5", "Spot.y;Item.price\n2.5;1.000"}) {
        CAPTURE(sheet);
        CHECK_THAT(from_sheet(sheet), ambiguous);
    }

    CHECK_THAT(cell("Spot.x", "1.234"), contains(R"("x":1.234,)"));
    CHECK_THAT(cell("Spot.x", "0,234"), contains(R"("x":0.234,)"));
    CHECK_THAT(from_sheet("Spot.x;Spot.y\n1,234;\n;2,5"), contains(R"("x":1.234,)"));
    CHECK_THAT(from_sheet("Spot.x;Spot.y\n1.234;\n;2.5"), contains(R"("x":1.234,)"));
    CHECK_THAT(from_sheet("Spot.x;Spot.y\n1.000,5;1.234"), contains(R"("y":1234.0})"));
    CHECK_THAT(from_sheet("Item.price;Spot.y\n1,234;1,000.5"), contains(R"("price":1234,)"));
    const Reading point{.sheet = {.decimal_mark = '.'}};
    CHECK_THAT(cell("Spot.x", "1,234", point), contains(R"("x":1234.0,)"));
    CHECK_THAT(cell("Spot.x", "1,234", {.sheet = {.decimal_mark = ','}}),
               contains(R"("x":1.234,)"));

    CHECK_THAT(cell("Spot.x", "2,5", point),
               refused("by --decimal this sheet has a decimal point"));
    CHECK_THAT(from_sheet("Spot.x;Spot.y\n1;2,5\n3.5;4"),
               refused(R"(3: column A (Spot.x): "3.5" needs a decimal point, but by cell B2)"));
}

TEST_CASE("a point before three digits is no fraction in a column that looks grouped") {
    for (const char* rows :
         {"a,1.525\nb,800", "a,1.525\nb,-80", "a,1.500", "a,1.525\nb,12.000", "a,1.525 €"}) {
        CAPTURE(rows);
        const auto sheet = std::string("name,Spot.x\n") + rows;
        CHECK_THAT(from_sheet(sheet), refused("row 2: column B") && contains("is ambiguous"));
        CHECK_THAT(from_sheet(sheet, {.sheet = {.decimal_mark = ','}}), contains(R"("x":15)"));
    }
    for (const char* rows : {"1.525,\n2.125,", "1.525,\n2,", "1.525,800", "1.525,\n80,\n1200,",
                             "1.525,\n80.0,", "1.525,\n80,0.5", "1.525,\n2.500,\n0.250,"}) {
        CAPTURE(rows);
        CHECK_THAT(from_sheet(std::string("Spot.x,Spot.y\n") + rows), contains(R"("x":1.525,)"));
    }
}

TEST_CASE("a long number that a spreadsheet has shortened is refused") {
    for (const char* text : {"1.23457E+17", "1,23457E+17", "1.23456789012346E+017", "1.23457E+11",
                             "1.2345678901234568e+16", "1.23E+05", "1E+12"}) {
        CAPTURE(text);
        CHECK_THAT(cell("Account.id", text), refused("may have lost digits"));
    }
    CHECK_THAT(cell("Label", "1.23457E+17"), refused("may have lost digits"));
    CHECK_THAT(from_sheet("name\n1.23457E+17"), refused("may have lost digits"));
    CHECK_THAT(cell("Spot.x", "1.23457E+17"), contains(R"("x":1.23457e+17)"));

    CHECK_THAT(from_sheet("Account.gold\n5\n123456789012346000\n223456789012346000"),
               refused("3: column A (Account.gold): 123456789012346000 looks rounded"));
    CHECK_THAT(cell("Account.id", "123457000000000000"), refused("looks rounded"));
    CHECK_THAT(from_sheet("Account.id\n123456789012346000\n123456789012346001"),
               !contains("refused"));
    CHECK_THAT(cell("Account.gold", "1700000000123000000"), !contains("refused"));
    CHECK_THAT(cell("Account.id", "123456789012346000", verbatim),
               contains("123456789012346000\""));
}

TEST_CASE("an error value is refused in any column, unless the world itself held it") {
    for (const char* text : {"#REF!", "#N/A", "#DIV/0!", "#NAME?", "#WERT!", "Err:502", "#####"}) {
        for (const char* heading : {"Label", "Item.price", "Sound.clip", "Inside.parent"}) {
            CHECK_THAT(cell(heading, text), refused("is a spreadsheet's error value"));
        }
    }
    for (const char* text : {"#1", "#FF8800", "#1 fan!", "#", "Err: oops"}) {
        CHECK_THAT(cell("Label", text), !contains("refused"));
    }
    CHECK(cell("Label", "#N/A", verbatim) == R"("a" Label{"text":"#N/A"})");
    const std::string rest = ",Label,Account.id\n1v1,#N/A,1.5E+17,123456789012346000\n";
    CHECK(from_sheet("entity,\"name\"" + rest) ==
          R"(1v1 "#N/A" Account{"id":"123456789012346000","gold":"0"} Label{"text":"1.5E+17"})");
    CHECK_THAT(from_sheet("entity,name" + rest), refused("error value"));
    CHECK_THAT(from_sheet("\"entity\",\"name\"" + rest), refused("error value"));
}

TEST_CASE("booleans, enums and durations are read as spreadsheets write them") {
    for (const char* text : {"TRUE", " true ", "1", "WAHR", "Vrai", "ИСТИНА", "yes"}) {
        CHECK(cell("Player", text) == R"("a" Player{})");
        CHECK_THAT(cell("Item.stackable", text), contains(R"("stackable":true)"));
    }
    for (const char* text : {"FALSE", "0", "FALSCH", "FAŁSZ", "No"}) {
        CHECK(cell("Player", text) == R"("a")");
    }
    CHECK_THAT(cell("Player", "x"), refused("expected true or false"));
    CHECK(cell("Item.rarity", " RARE\u00A0") == cell("Item.rarity", "1"));
    CHECK_THAT(cell("Item.rarity", "Rear"), refused("Common, Rare, Epic"));

    for (const char* text : {"0:05:00", "00:05:00,0", "300", "300,0", " 5m "}) {
        CHECK(cell("ttl", text) == R"("a" for 300s)");
    }
    CHECK(cell("ttl", "36:00:01.5") == R"("a" for 129601.5s)");
    CHECK_THAT(cell("ttl", "5:00"), refused("could be 5h00m or 5m00s"));
    CHECK_THAT(cell("ttl", "12:05:00 AM"), refused("is not a duration"));
    CHECK_THAT(cell("ttl", "1,500"), refused("is ambiguous"));
}

TEST_CASE("texts and names keep every character but a formula's guard") {
    CHECK(cell("Label", " 007 ") == R"("a" Label{"text":" 007 "})");
    CHECK(cell("Label", "'=1+1") == R"("a" Label{"text":"=1+1"})");
    CHECK(cell("Label", "'tis") == R"("a" Label{"text":"'tis"})");
    CHECK(cell("Label", "x\r\ny") == R"("a" Label{"text":"x\r\ny"})");
    CHECK(cell("Inside.parent", "'@b ") == R"("a" Inside{"parent":null}->@b )");
    CHECK(cell("Inside.parent", " 3v1 ") == R"("a" Inside{"parent":"3v1"})");
    CHECK(from_sheet("name\tLabel\n'-a\t5\" nail") == R"("-a" Label{"text":"5\" nail"})");
    CHECK_THAT(cell("Friends", "a, b"), refused("expected JSON, as in [...]"));
    CHECK_THAT(cell("Quest", "{\"titel\":1}"), refused("Did you mean \"title\""));
    CHECK_THAT(from_sheet("name\na\n\na"),
               refused("4: column A (name): the name \"a\" is already used on row 2"));
    CHECK_THAT(cell("template", "Hreo"), refused("column B (template): there is no template"));
}

}  // namespace ecsd::test::cells_test
