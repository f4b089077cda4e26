// Another client writes after an upsert has read the world, and before its request commits.

#include <atomic>
#include <functional>
#include <string>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "cli/upsert/upserter.hpp"
#include "client/cli/upsert/shop.hpp"
#include "support/catch.hpp"

namespace ecsd::test::races_test {

struct Race {
    Race() {
        shop.settle(row("a", R"("Item":{"id":1,"price":1},"Email":"a","Trail":[1])") +
                    row("b", R"("Item":{"id":2,"price":2},"Email":"b")"));
    }

    /// The rival acts only during the first try.
    UpsertReport run(const std::string& file, std::function<void()> rivalry, std::string key = "") {
        const auto once = [&] { std::exchange(rivalry, [] {})(); };
        return shop.report(file, {.key = std::move(key), .meanwhile = once});
    }

    std::function<void()> upserting(const std::string& file, const std::string& key = "") {
        return [=, this] { shop.settle(file, {.key = key, .client = &rival}); };
    }

    Shop shop;
    Client rival = shop.another_client();
};

TEST_CASE_METHOD(Race, "a race adds no twin") {
    const auto by_name =
        run(row("c", R"("Label":"ours")"), upserting(row("c", R"("Label":"theirs")")));
    CHECK(by_name.outcome == "0 1 0");
    CHECK(shop.cells_of("c").at("Label") == R"("ours")");

    const auto* keyed = R"({"components":{"Item":{"id":9}}})";
    CHECK(run(keyed, upserting(keyed, "Item.id"), "Item.id").outcome == "0 0 1");
    CHECK(shop.contents().size() == 4);
}

TEST_CASE_METHOD(Race, "a race writes to no entity that has stopped being the match") {
    const Entity first = shop.handle_of("a");
    const Entity second = shop.handle_of("b");
    const auto swap_names = [&] { REQUIRE(rival.rename({first, second}, {"b", "a"})); };
    const auto swap_keys = upserting(row("a", R"("Item":{"id":2},"Email":"b")") +
                                     row("b", R"("Item":{"id":1},"Email":"a")"));
    SECTION("by name") {
        run(row("a", R"("Label":"x")"), swap_names);
    }
    SECTION("by a field") {
        run(R"({"components":{"Item":{"id":1},"Label":"x"}})", swap_keys, "Item.id");
    }
    SECTION("by a text") {
        run(R"({"components":{"Email":"a","Label":"x"}})", swap_keys, "Email");
    }
    auto world = shop.contents();
    CHECK(!world[first].contains("Label"));
    CHECK(world[second].contains("Label"));
}

TEST_CASE_METHOD(Race, "a race leaves no reference to an entity that has lost its name") {
    const auto replace_b = [&] {
        REQUIRE(rival.rename("b", "former"));
        REQUIRE(rival.spawn(Columns{}, "b"));
    };
    const bool is_in_file = GENERATE(false, true);
    run(row("a", R"("Link":{"to":"b"})") + (is_in_file ? row("b", "") : ""), replace_b);
    CHECK(shop.cells_of("a").at("Link.to") == '"' + to_string(shop.handle_of("b")) + '"');
}

TEST_CASE_METHOD(Race, "a race loses nothing that the file does not give") {
    CHECK(run(row("a", R"("Item":{"price":5})"), upserting(row("a", R"("Item":{"weight":3})")))
              .tries == 1);
    run(row("a", R"("Box":{"min":{"x":5}})"), upserting(row("a", R"("Box":{"min":{"y":4}})")));
    run(row("a", R"("Trail":{"capacity":8})"), upserting(row("a", R"("Trail":[1,2])")));
    auto cells = shop.cells_of("a");
    CHECK(cells["Item.price"] + ' ' + cells["Item.weight"] == "5 3.0");
    CHECK(cells["Box.min.x"] + ' ' + cells["Box.min.y"] == "5 4.0");
    CHECK(cells["Trail"] == R"({"items":[1.0,2.0],"capacity":8})");
}

TEST_CASE_METHOD(Race, "an upsert adds again what goes in a race") {
    const auto remove_item = [&] {
        REQUIRE(rival.remove_raw("a", {*shop.catalog.try_find("Item")}));
    };
    CHECK(run(row("a", R"("Item":{"price":5})"), remove_item).outcome == "0 1 0");
    CHECK(run(row("b", R"("Label":"x")"), [&] { REQUIRE(rival.despawn("b")); }).outcome == "1 0 0");
}

TEST_CASE_METHOD(Race, "an upsert gives up if it loses every race") {
    const auto replace_a = [&] {
        REQUIRE(rival.despawn("a"));
        REQUIRE(rival.spawn(Columns{}, "a"));
    };
    const auto report =
        shop.report(row("a", R"("Label":"x")") + row("c", ""), {.meanwhile = replace_a});
    CHECK(report.tries == cli::max_upsert_tries);
    CHECK_THAT(report.outcome, contains("the world changed during each of 5 tries"));
    CHECK(shop.contents().size() == 2);
}

TEST_CASE_METHOD(Race,
                 "a game that ticks all the time costs an upsert no try, and loses no write") {
    std::atomic<int> ticks = 0;
    std::atomic<bool> is_done = false;
    std::thread game([&] {
        while (!is_done && rival.update(Filter{}, "Item.weight += 1")) {
            ++ticks;
        }
        is_done = true;
    });
    const auto await_tick = [&] {
        for (const int wanted = ticks + 2; ticks < wanted && !is_done;) {
            std::this_thread::yield();
        }
    };
    int tries = 0;
    for (int price = 10; price < 30; ++price) {
        const auto file = row("a", fmt::format(R"("Item":{{"id":1,"price":{}}})", price));
        tries +=
            shop.report(file, {.key = price % 2 == 0 ? "" : "Item.id", .meanwhile = await_tick})
                .tries;
    }
    is_done = true;
    game.join();
    CHECK(tries == 20);
    auto cells = shop.cells_of("a");
    CHECK(cells["Item.price"] == "29");
    CHECK(ticks >= 40);
    CHECK(cells["Item.weight"] == fmt::format("{}.0", ticks.load()));
}

}  // namespace ecsd::test::races_test
