#include <cstddef>
#include <string>

#include "cli/sheet/csv_parser.hpp"
#include "cli/sheet/header_search.hpp"
#include "client/cli/sheet/sheet_reading.hpp"
#include "sheet/columns.hpp"
#include "support/catch.hpp"

namespace ecsd::test::layout_test {

using namespace std::string_literals;

const Reading verbatim{.sheet = {.is_verbatim = true}};
constexpr const char* clean = "name,Label,Item.price\na,x,1\nb,y,2\n";

auto refused(const std::string& cause) {
    return contains("refused: s.csv: " + cause);
}

TEST_CASE("titles, gaps and repeated headers change nothing") {
    const auto expected = from_sheet(clean);
    REQUIRE_THAT(expected, contains(R"("b" Item{"price":2,)"));
    for (const char* title : {"Items\n", "Item,,\n,,\nExported, by Bob\n\n", "Name\nVersion,3\n",
                              "\"Two\nlines; or three\"\n", ",,Item\n", "Name,Text,Price\n",
                              "[Draft] 5\" nails\n", "sep=,\r\n", "# A comment\n"}) {
        CAPTURE(title);
        CHECK(from_sheet(title + std::string(clean)) == expected);
    }
    for (const char* sheet :
         {",name,,Label,Item.price,\n,,,,,\n,a,,x,1,\n  \n,b, ,y,2,\n,,,,,\n",
          "name,Label,Item.price\na,x,1,,\nb,y,2,,\n", "name|Label|Item.price\ra|x|1\rb|y|2",
          "\xEF\xBB\xBF\"sep=:\"\nname:Label:Item.price\na:x:1\nb:y:2\n",
          "name,Label,Item.price\na,x,1\n\xEF\xBB\xBF\"NAME\",Label,Item.price\nb,y,2\n",
          "name,Label,# why,Item.price,#\na,x,#REF!,1,z\n,,Potions\nb,y,,2,\n"}) {
        CAPTURE(sheet);
        CHECK(from_sheet(sheet) == expected);
    }
    CHECK(from_sheet("").empty());
    CHECK(from_sheet("name,Label\n").empty());
    CHECK(from_sheet("Label\nname\nLabel\n") ==
          "\"\" Label{\"text\":\"name\"}\n\"\" Label{\"text\":\"Label\"}");
}

TEST_CASE("a heading may differ in case, spaces and punctuation") {
    const auto expected = from_sheet("name,Label,Armor.fire_resistance\na,x,1");
    for (const char* header :
         {" Name , LABEL ,armor.FIRE_RESISTANCE", "NAME,Label.text,Armor Fire Resistance",
          "name,Label Text,\"Armor .\nfire-resistance\"", "name,.Label,armor_fire_resistance"}) {
        CAPTURE(header);
        CHECK(from_sheet(header + "\na,x,1"s) == expected);
    }
    CHECK(from_sheet("ttl,.Ttl\n5,x") == R"("" for 5s Ttl{"text":"x"})");
    CHECK_THAT(from_sheet("name,Ttl\na,5"),
               contains(R"(Write "ttl" for the entity's own, or ".Ttl")"));
    CHECK_THAT(from_sheet("name,Twins a b\na,5"), contains("could be Twins.a_b or Twins.ab"));
}

TEST_CASE("spaces after separators are dropped only if the header and the next row have them") {
    CHECK(from_sheet("name, Label, Item.price\na, \"x\", 1\nb  , y  , 2\n") == from_sheet(clean));
    CHECK(from_sheet("name, Label, Item.price\na,\"x\", 1\nb, y, 2\n") == from_sheet(clean));
    CHECK(from_sheet("name, Label\na\nb, y\n") == from_sheet("name,Label\na\nb,y\n"));
    for (const char* sheet : {"name, Label, Player\na, x ,1\n", "name,Label,Player\na, x , 1\n"}) {
        CHECK_THAT(from_sheet(sheet), contains(R"(" x ")"));
    }
}

TEST_CASE("a wrong header is reported, and never passed over as a title") {
    CHECK(
        from_sheet("Items\n\nname;Lable\na;x") ==
        R"(refused: s.csv: row 3: column B (Lable): there is no such component or field. Did you mean "Label"?)");
    CHECK_THAT(from_sheet("name,Item.pirce\na,1"), contains(R"(Did you mean "price"?)"));
    CHECK_THAT(from_sheet("name,Itme.price\na,1"), contains(R"(Did you mean "Item"?)"));
    CHECK_THAT(from_sheet("name,Price\na,1"), contains(R"(Did you mean "Item.price"?)"));
    CHECK_THAT(from_sheet("name,Remarks\na,1"), contains("start its heading with #"));
    CHECK_THAT(from_sheet("name,Hero\na,1"), contains("is a template"));
    CHECK_THAT(from_sheet("name,Quest.title\na,1"), contains("is a document"));
    CHECK_THAT(from_sheet("# name,Label\na,x"), contains("the whole row"));
    CHECK_THAT(from_sheet("name,Label,NAME\na,x,b"),
               contains("column A (name) gives this already"));
    CHECK_THAT(from_sheet("Bounds.max.y,Bounds.min,Bounds.max\n"), refused("row 1: column C"));
    CHECK_THAT(from_sheet("Bounds,Bounds.max.y\n"), refused("row 1: column B"));
    for (const char* sheet : {"nmae,Lable\na,x\n", "nmae\tLable\nPlayer\tGuild\n",
                              "nmae\na\nLabel\nx\n", "nmae,Lable\na,x\nname,Label\nb,y\n"}) {
        CAPTURE(sheet);
        CHECK_THAT(from_sheet(sheet), refused("row 1: column A (nmae)") && contains("\"name\"?"));
    }
    CHECK_THAT(from_sheet("name,Beschreibung\nPlayer,Guild\n"), refused("row 1: column B"));
    CHECK_THAT(from_sheet("sword,120\naxe,80\n"),
               contains("none of the first 101 rows is a header"));

    const std::string sorted = "axe,,1\nname,Label,Item.price\nsword,y,2\n";
    CHECK_THAT(from_sheet(sorted),
               refused("row 1: it looks like an entity, but the header is row 2"));
    CHECK_THAT(from_sheet(sorted, verbatim), contains("sword") && !contains("axe"));
}

TEST_CASE("rows are numbered as a spreadsheet shows them") {
    for (const std::size_t block_bytes : {1U, 4096U}) {
        CHECK_THAT(
            from_sheet("sep=;\r\nTitle\r\n\r\nLabel;Item.price\r\n\"a\r\nb\";1\r\n\r\nc;x\r\n",
                       {.block_bytes = block_bytes}),
            refused("row 6: column B (Item.price): expected a number"));
    }
    CHECK(cli::column_letters(25) + cli::column_letters(26) == "ZAA");
    CHECK(cli::column_letters(max_sheet_columns - 1) == "XFD");
}

TEST_CASE("a line break in a cell is LF, whatever ends the rows") {
    const std::string expected = R"("" Label{"text":"a\nb"})";
    for (const char* sheet : {"Label\n\"a\nb\"\n", "Label\r\n\"a\nb\"\r\n",
                              "Label\r\n\"a\r\nb\"\r\n", "Label\r\"a\rb\"\r"}) {
        CHECK(from_sheet(sheet) == expected);
    }
    CHECK_THAT(from_sheet("Label\r\n\"a\r\nb\"\r\n", verbatim), contains(R"(a\r\nb)"));
}

TEST_CASE("broken rows are refused") {
    CHECK_THAT(from_sheet("name,Label\na,\"x\nb,y\n"),
               refused("row 2: column B (Label): the cell opens a quote"));
    CHECK_THAT(from_sheet("name,Label\na,\"x\" y\n"), contains("goes on after its closing quote"));
    CHECK_THAT(from_sheet("name,Label\na, \"x\"\n"), contains("a space stands before"));
    CHECK_THAT(from_sheet("name,Label\na,x,y\n"),
               refused("row 2: column C: \"y\" is in a column that has no heading"));
    CHECK_THAT(from_sheet("name,,Label\na,z,x\n"), refused("row 2: column B: \"z\""));
    CHECK_THAT(from_sheet("name,Spot.x,Spot.y\na,1,2\nb,3,5,\n"), refused("row 3: it has 4 cells"));
    CHECK_THAT(from_sheet(clean + "c,z"s), refused("row 4: the file ends in the middle"));
    CHECK_THAT(from_sheet(clean + "c,z\n"s), contains(R"("c" Label{"text":"z"})"));
}

TEST_CASE("totals, notes and unused rows do not become entities") {
    CHECK_THAT(from_sheet("name,Item.stackable\na,TRUE\n,FALSE\n"),
               refused("row 3: it has no name"));
    for (const char* row : {"Total,,3\n", ",Summe:,3\n", ",,3\n", ",,0\n", "\nPrices are in gold\n",
                            "Source: the wiki,,\n", "-----\n", "# Potions\nc,z,4\n"}) {
        CAPTURE(row);
        CHECK_THAT(from_sheet(clean + std::string(row)), refused("row ") && contains("--verbatim"));
        CHECK_THAT(from_sheet(clean + std::string(row), verbatim), !contains("refused"));
    }
    for (const char* row : {"c,,3\n", ",,4\n", "c,Total,3\n"}) {
        CAPTURE(row);
        CHECK_THAT(from_sheet(clean + std::string(row)), !contains("refused"));
    }
}

TEST_CASE("the title of a section does not become an entity") {
    for (const char* sheet :
         {"name,Item.price\nWeapons\na,1\n", "name,Item.price\nRare weapons,\na,1\nPotions,\nb,2\n",
          "#,Item.price,name\nnew,,Weapons\n,1,a\n", "Label,Item.price\nWeapons, \nx,1\n",
          "name,Label\n,Weapons\na,x\n"}) {
        CAPTURE(sheet);
        CHECK_THAT(from_sheet(sheet), refused("row 2: it has only a ") && contains("--verbatim"));
        CHECK_THAT(from_sheet(sheet, verbatim), !contains("refused"));
    }
    for (const char* sheet :
         {"name,Inside.parent\nhero,\nsword,hero\n", "name,Inside.parent\nsword,hero\nhero,\n",
          "name,Friends\nhero,\nsquire,\"[\"\"hero\"\"]\"\n", "name,Player\na,\nb,TRUE\nc,TRUE\n",
          "name,Item.price\na,\nb,\nc,1\n", "name,Player,Item.price\na,TRUE,\nb,,1\n", "name\na\n",
          "entity,name,Item.price\n0v1,a,\n1v1,b,1\n"}) {
        CAPTURE(sheet);
        CHECK_THAT(from_sheet(sheet), !contains("refused"));
    }
}

TEST_CASE("a file of another kind or encoding is told what to do") {
    CHECK_THAT(from_sheet("name,Label\na,caf\xE9\n"),
               refused("row 2: column B (Label): ") && contains("CSV UTF-8"));
    for (const auto& text : {"\xFF\xFEn\0a\0"s, "\xFE\xFF\0n\0a"s, "n\0a\0"s}) {
        CHECK_THAT(from_sheet(text), refused("it is UTF-16"));
        CHECK_THAT(from_json(text), contains("it is UTF-16"));
    }
    CHECK_THAT(from_sheet("PK\x03\x04..."), refused("it is a workbook"));
    CHECK_THAT(from_json("PK\x03\x04..."), contains("it is a workbook"));
    CHECK_THAT(from_sheet("[\n {\"name\":\"a\"}]"),
               refused("it is JSON, not a sheet. Pass --format json"));
    CHECK(from_json("\xEF\xBB\xBF\r\n\xEF\xBB\xBF\r\n{}") == R"("")");
    CHECK_THAT(from_json(clean), contains("pass --format csv"));
}

TEST_CASE("an omitted component's cells are not read") {
    const Reading reading{.plan = {.omitted = {sheet_catalog().try_find("Item")->id}}};
    CHECK(from_sheet("name,Item.price\na,#REF!\n", reading) == R"("a")");
}

TEST_CASE("a sheet is read up to its limits, and refused past them") {
    const std::string titles(cli::max_title_rows, '\n');
    CHECK(from_sheet(titles + clean) == from_sheet(clean));
    CHECK_THAT(from_sheet("Our table\n" + titles + clean), contains("none of the first 101 rows"));

    const std::string gap(max_sheet_columns - 1, ',');
    CHECK(from_sheet(gap + "name\n" + gap + "a\n") == R"("a")");
    CHECK_THAT(from_sheet("name\n," + gap + "a\n"), contains("at most 16,384 columns"));

    const std::string long_title(100'000, 't');
    CHECK(from_sheet(long_title + '\n' + clean) == from_sheet(clean));

    cli::CsvParser parser(',', [](const cli::Row&) { return cli::SheetOutcome{}; }, 8);
    CHECK_FALSE(parser.feed("1234,5678\n1234,\"5678"));
    CHECK(parser.feed("9").value().error.code == ErrorCode::limit_exceeded);
}

}  // namespace ecsd::test::layout_test
