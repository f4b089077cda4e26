#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "client/cli/upsert/shop.hpp"
#include "support/catch.hpp"

namespace ecsd::test::values_test {

TEST_CASE("values that export prints alike are the same") {
    Shop shop;
    shop.settle(row("gone", "") + row("a", R"("Item":{},"Link":{"to":"gone"},"Friends":["gone","a"],
        "Quest":{"giver":"gone","odds":"NaN","prizes":[{"name":"x"},{"name":"y"}]})"));
    const std::vector<std::uint32_t> odd_nan{0xFFC0'1234};
    const auto bytes = std::as_bytes(std::span(odd_nan));
    REQUIRE(shop.client.set("a", {Column::all(*shop.catalog.try_find("Item"), bytes, "weight"),
                                  Column::all(*shop.catalog.try_find("Trail"), bytes)}));
    const auto nulls = row("a", R"("Link":{"to":null},"Friends":[null,"a"],
        "Quest":{"giver":null,"odds":"NaN","prizes":[{"name":"y"},{"name":"x"}]})");
    CHECK(shop.report(nulls, {.dry_run = true}).differences.size() == 3);
    REQUIRE(shop.client.despawn("gone"));
    CHECK(shop.settle(nulls) == "0 0 1");
    CHECK(shop.settle(row("a", R"("Item":{"weight":"NaN"},"Trail":["NaN"])")) == "0 0 1");

    shop.settle(row("a", R"("Item":{"weight":0})"));
    CHECK(shop.report(row("a", R"("Item":{"weight":-0.0})")).differences ==
          std::vector<std::string>{to_string(shop.handle_of("a")) + " Item.weight 0.0 -0.0"});
}

TEST_CASE("a ring keeps its length unless the file gives one, and its newest elements") {
    Shop shop;
    const auto trail = [&](const std::string& json) {
        shop.settle(row("a", R"("Trail":)" + json));
        return shop.cells_of("a").at("Trail");
    };
    CHECK(trail("[1,2,3,4]") == R"({"items":[2.0,3.0,4.0]})");
    CHECK(trail(R"({"capacity":2})") == R"({"items":[3.0,4.0],"capacity":2})");
    CHECK(trail("[5,6,7]") == R"({"items":[6.0,7.0],"capacity":2})");
    CHECK(trail("{}") == R"({"items":[6.0,7.0],"capacity":2})");
    CHECK(trail(R"({"items":[1,2,3],"capacity":3})") == R"({"items":[1.0,2.0,3.0]})");
}

TEST_CASE("a template is only for what is added, and a struct is written down to its scalars") {
    Shop shop;
    shop.settle(row("old", R"("Shelf":{"corners":[{"x":1,"y":2},{"x":3,"y":4}],"rarity":"Rare"})"));
    const auto* components = R"("template":"Monster","components":{"Box":{"min":{"y":1}},"Bag":{},
                                "Shelf":{"corners":[{},{"y":5}]}})";
    CHECK(shop.settle(fmt::format(R"({{"name":"old",{0}}} {{"name":"new",{0}}})", components)) ==
          "1 1 0");
    auto old = shop.cells_of("old");
    CHECK(old["Box.min.x"] + old["Bag"] + old["Enemy"] == R"(0{"items":[]})");
    CHECK(old["Shelf.corners[0].y"] + old["Shelf.corners[1].x"] + old["Shelf.corners[1].y"] +
              old["Shelf.rarity"] ==
          R"(2.035.0"Rare")");
    auto added = shop.cells_of("new");
    CHECK(added["Box.min.x"] + added["Bag"] + added["Enemy"] == R"(7{"items":[9]}true)");
}

TEST_CASE("a ttl shortens a life and is reported where it would lengthen one") {
    using namespace std::chrono_literals;
    Shop shop;
    const auto left = [&] {
        return shop.client.get_raw("a", {.ttls = true}).value().chunks.at(0).ttls[0].value();
    };
    shop.settle(R"({"name":"a"})");
    CHECK(shop.settle(R"({"name":"a","ttl":"2h"})") == "0 1 0");
    CHECK(shop.settle(R"({"name":"a","ttl":"1h"})") == "0 1 0");
    const auto longer = shop.report(R"({"name":"a","ttl":"3h"})");
    CHECK(longer.outcome == "0 0 1");
    CHECK(longer.counts.ttls_kept == 1);
    CHECK(shop.settle(R"({"name":"a"})") == "0 0 1");
    CHECK((left() > 50min && left() <= 1h));
}

TEST_CASE("a dry run names the new entities that values will point at") {
    Shop shop;
    shop.settle(row("a", R"("Item":{"id":1})"));
    const auto file = row("a", R"("Friends":["b","a","9v9"],"Quest":{"giver":"b"})") +
                      row("b", "") + R"({"entity":"9v9","components":{"Item":{"id":2}}})";
    CHECK(shop.report(file, {.key = "Item", .dry_run = true}).differences ==
          std::vector<std::string>{R"(0v1 Friends null {"items":["b","0v1","line 3"]})",
                                   R"(0v1 Quest null {"giver":"b","odds":0.0})", "new b", "new "});
    shop.settle(file, {.key = "Item"});
    CHECK(shop.cells_of("a").at("Quest") ==
          fmt::format(R"({{"giver":"{}","odds":0.0}})", to_string(shop.handle_of("b"))));
}

TEST_CASE("names swap, and collections change, across the frames of a large request") {
    Shop shop({"--max-frame-bytes", "256KiB"});
    constexpr int count = 600;
    const auto name = [](int number) {
        return std::string(900, 'n') + std::to_string(number % count);
    };
    const auto file = [&](int shift, const std::string& bag) {
        std::string text;
        for (int id = 0; id < count; ++id) {
            text += row(name(id + shift),
                        fmt::format(R"("Item":{{"id":{}}},"Bag":[{}])", id, id == 5 ? bag : ""));
        }
        return text;
    };
    shop.settle(file(0, "1"));
    const Entity fifth = shop.handle_of(name(5));
    std::string bag = "1";
    for (int element = 0; element < 70'000; ++element) {
        bag += ",2";
    }
    CHECK(shop.settle(file(1, bag), {.key = "Item.id"}) == "0 600 0");
    CHECK(shop.handle_of(name(6)) == fifth);
    CHECK((shop.cells_of(name(6)).at("Bag") == R"({"items":[)" + bag + "]}"));
}

TEST_CASE("a key may be a handle") {
    Shop shop;
    const UpsertFlags by_spouse{.key = "Spouse.of"};
    shop.settle(row("ann", ""));
    const std::string file = R"({"components":{"Spouse":{"of":"ann","gifts":1}}}
                                {"components":{"Spouse":{"of":"bob","gifts":2}}} {"name":"bob"})";
    CHECK(shop.settle(file, by_spouse) == "3 0 0");
    const auto* by_handle = R"({"components":{"Spouse":{"of":"0v1","gifts":5}}})";
    CHECK_THAT(shop.refusal(by_handle, by_spouse), contains("--dangling keep"));
    CHECK(shop.settle(by_handle, {.key = "Spouse.of", .dangling = cli::Dangling::keep}) == "0 1 0");
    CHECK_THAT(shop.refusal(row("x", R"("Spouse":{"of":"y"})") + row("y", R"("Spouse":{"of":"x"})"),
                            by_spouse),
               contains("file:1: the key Spouse.of points at line 2, which is itself matched"));
}

}  // namespace ecsd::test::values_test
