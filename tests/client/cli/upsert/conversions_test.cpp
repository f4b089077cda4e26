#include "cli/upsert/conversions.hpp"

#include <string>
#include <utility>
#include <vector>

#include "client/cli/upsert/shop.hpp"
#include "support/catch.hpp"

namespace ecsd::test::conversions_test {

using Changes = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("a spreadsheet's conversion of a text is told from an edit") {
    const Changes conversions{{"007", "7"},
                              {"00", "0"},
                              {" 7", "7"},
                              {"1.50", "1.5"},
                              {"1,50", "1,5"},
                              {".5", "0.5"},
                              {"1,234", "1234"},
                              {"1e3", "1000"},
                              {"50%", "50.00%"},
                              {"$5", "$5.00"},
                              {"true", "TRUE"},
                              {"12345678901234599", "12345678901234500"},
                              {"12345678901234599", "12345678901234600"},
                              {"3.14159265358979", "3.141592654"},
                              {"1/2", "2-Jan"},
                              {"1/2", "01/02/27"},
                              {"1.2", "01. Feb"},
                              {"MARCH1", "1-Mar"},
                              {"2027-01-05", "1/5/2027"},
                              {"10:30", "10:30:00 AM"},
                              {"15:05", "03:05:00 PM"},
                              {"(5)", "-5"},
                              {"a\tb", "ab"},
                              {"a\r\nb", "a\nb"}};
    for (const auto& [old, text] : conversions) {
        CAPTURE(old, text);
        CHECK(!cli::check_unconverted(old, text));
    }
    const Changes edits{{"007", "007"},
                        {"007", "8"},
                        {"7", "007"},
                        {"1.5", "1.50"},
                        {"5", "5%"},
                        {"1.25", "1.3"},
                        {"1.5", "15"},
                        {"12345678901234599", "12345678901234598"},
                        {"true", "FALSE"},
                        {"TRUE", "true"},
                        {"1.2", "1.2.1"},
                        {"1.2", "2.1"},
                        {"2027-01-02", "2027-02-01"},
                        {"1/2", "1/3"},
                        {"a b", "ab"},
                        {"a\nb", "ab"},
                        {"", "0"},
                        {"0", ""},
                        {"sword", "Sword"},
                        {"May", "5"}};
    for (const auto& [old, text] : edits) {
        CAPTURE(old, text);
        CHECK(cli::check_unconverted(old, text));
    }
}

TEST_CASE("a value, name or key that a spreadsheet has converted is refused") {
    Shop shop;
    shop.settle(row("007", R"("Item":{"id":1},"Email":"042","Label":"1.50",
                              "Shelf":{"serial":"1200000000000000345"})"));
    const auto refusal = [&](const std::string& file, const std::string& key = "") {
        return shop.refusal(file, {.key = key, .is_sheet = true});
    };
    CHECK_THAT(refusal("name,Label\n007,1.5\n"),
               contains(R"(row 2: Label: "1.5" looks like what a spreadsheet makes of "1.50")"));
    CHECK_THAT(refusal("name,Shelf.serial\n007,1200000000000000000\n"),
               contains("row 2: Shelf.serial: ") && contains("1200000000000000345"));
    CHECK_THAT(refusal("entity,name\n0v1,7\n"), contains(R"(row 2: name: "7" looks like)"));
    CHECK_THAT(refusal("name,Item.id\n7,1\n", "Item.id"), contains(R"(name: "7" looks like)"));
    CHECK_THAT(refusal("entity,Email\n0v1,42\n", "Email"), contains(R"(Email: "42" looks like)"));

    CHECK(shop.settle("name,Label\n007,1.5\n", {.is_sheet = true, .is_verbatim = true}) == "0 1 0");
    CHECK(shop.settle("entity,\"name\",\"Email\"\n0v1,007,42\n", {.is_sheet = true}) == "0 1 0");
    CHECK(shop.settle(row("007", R"("Shelf":{"serial":"1200000000000000000"})")) == "0 1 0");
}

TEST_CASE("a float that a spreadsheet has rounded keeps its digits") {
    Shop shop;
    const auto is_kept = [&](const std::string& old, const std::string& cell) {
        CAPTURE(old, cell);
        shop.settle(row("a", R"("Box":{"min":{"x":0,"y":)" + old + "}}"));
        const auto before = shop.cells_of("a").at("Box.min.y");
        const auto report =
            shop.report("name,Box.min.x,Box.min.y\na,1," + cell + '\n', {.is_sheet = true});
        CHECK(report.outcome == "0 1 0");
        CHECK((shop.cells_of("a").at("Box.min.y") == before) == (report.counts.floats_kept == 1));
        return report.counts.floats_kept == 1;
    };
    CHECK(is_kept("0.30000000000000004", "0.3"));
    CHECK(is_kept("3.141592653589793", "3.14159265358979"));
    CHECK(is_kept("-3.141592653589793", "-3.141592654"));
    CHECK(is_kept("0.0012345675", "0.001234568"));
    CHECK(is_kept("1.2345678e-7", "1.23457E-07"));
    CHECK(is_kept("1700000000123", "1.7E+12"));
    CHECK(!is_kept("3.141592653589793", "3.1416"));
    CHECK(!is_kept("1700000000.25", "1700000001"));
    CHECK(!is_kept("1e-300", "0"));
    CHECK(!is_kept("0", "1e-300"));
}

}  // namespace ecsd::test::conversions_test
