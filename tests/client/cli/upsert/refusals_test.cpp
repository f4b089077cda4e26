#include <string>
#include <vector>

#include "client/cli/upsert/shop.hpp"
#include "support/catch.hpp"
#include "support/daemon/process.hpp"

namespace ecsd::test::refusals_test {

using Catch::Matchers::StartsWith;

/// `a` is 0v1 and `b` 1v1. 2v1 has no name, and 3v1 is gone.
void stock(Shop& shop) {
    shop.settle(row("a", R"("Item":{"id":1})") + row("b", R"("Item":{"id":2})"));
    REQUIRE(shop.client.despawn(shop.client.spawn(2).value().back()));
}

TEST_CASE("a row with no name is matched by its handle only where that is safe") {
    Shop shop;
    stock(shop);
    const std::string unnamed = R"({"entity":"2v1","components":{"Enemy":{}}})";
    CHECK_THAT(shop.refusal("\n{}"), StartsWith("invalid_argument file:2: ") && contains("--key"));
    CHECK_THAT(shop.refusal(R"({"entity":"0v1"})"), contains(R"(0v1 is named "a" in the world)"));
    CHECK_THAT(shop.refusal(R"({"entity":"3v1"})"), contains("3v1 is not alive"));
    for (const auto* stranger :
         {R"({"entity":"0v1","name":"b"})", R"({"entity":"0v1","name":"c"})"}) {
        CHECK_THAT(shop.refusal(unnamed + '\n' + stranger),
                   contains("file:1: ") && contains("line 2 is not 0v1 in this world"));
    }
    CHECK(shop.settle(unnamed + R"({"entity":"0v1","name":"a"} {"name":"c"})",
                      {.is_same_world = true}) == "1 1 1");
}

TEST_CASE("a name alone is taken for a title only if its row would be added") {
    Shop shop;
    stock(shop);
    CHECK(shop.settle("name,Item.price\na,\nb,7\n", {.is_sheet = true}) == "0 1 1");
    CHECK_THAT(shop.refusal("name,Item.price\nWeapons,\nb,8\n", {.is_sheet = true}),
               contains("row 2: it has only a name"));
}

TEST_CASE("only a file of the same world changes an unnamed entity or points at one") {
    Shop shop;
    stock(shop);
    // A name that has the same handle proves nothing: two worlds often start alike.
    const std::string named = R"({"entity":"0v1","name":"a"})";
    for (const auto& file : {std::string(R"({"entity":"2v1","components":{"Enemy":{}}})"),
                             named + R"({"entity":"2v1","ttl":"1h"})",
                             row("b", R"("Link":{"to":"2v1"})") + R"({"entity":"2v1"})"}) {
        CHECK_THAT(shop.refusal(file), contains("2v1 has no name") && contains("--same-world"));
        shop.settle(file, {.is_same_world = true});
        CHECK_THAT(shop.upsert(file), StartsWith("0 0 "));
    }
    CHECK(shop.settle(row("b", R"("Link":{"to":"2v1","note":1})") + R"({"entity":"2v1"})") ==
          "0 1 1");
}

TEST_CASE("a handle that leaves the file points at no stranger") {
    Shop shop;
    stock(shop);
    const auto link = [&] { return shop.cells_of("a").at("Link.to"); };
    const auto to_b = row("a", R"("Link":{"to":"1v1"},"Friends":["1v1"])");
    CHECK_THAT(shop.refusal(to_b), contains(R"(file:1: Link.to: "1v1" is not an entity of this)"));
    shop.settle(to_b, {.dangling = cli::Dangling::keep});
    CHECK(shop.settle(to_b) == "0 0 1");
    CHECK(shop.settle(row("a", R"("Friends":["a","1v1"])")) == "0 1 0");

    shop.settle(to_b + R"({"entity":"1v1","name":"a's own"})");
    CHECK(link() == '"' + to_string(shop.handle_of("a's own")) + '"');
    shop.settle(to_b, {.dangling = cli::Dangling::null});
    CHECK(link() == "null");
    shop.settle(row("a", R"("Link":{"to":"b"},"Friends":["nobody"])"),
                {.dangling = cli::Dangling::null});
    CHECK(link() + shop.cells_of("a").at("Friends") == R"("1v1"{"items":[null]})");
}

TEST_CASE("an upsert that cannot be made names the line and the cause") {
    Shop shop;
    stock(shop);
    const UpsertFlags by_id{.key = "Item.id"};
    const auto refusal = [&](const std::string& second, const UpsertFlags& flags = {}) {
        auto message = shop.refusal(row("c", R"("Item":{"id":3})") + second, flags);
        CHECK_THAT(message, contains(" file:2: "));
        return message;
    };
    CHECK_THAT(refusal(row("a", R"("Item":{"price":-1})")), contains("must be at least 0"));
    CHECK_THAT(refusal(row("a", R"("Item":{"id":2})")), contains("taken by 1v1"));
    CHECK_THAT(refusal(row("a", R"("Item":{"id":3})")), contains("already used on line 1"));
    CHECK_THAT(refusal(row("b", R"("Item":{"id":1})"), by_id), contains(R"("b" is taken by 1v1)"));
    CHECK_THAT(refusal(row("a", R"("Link":{"to":"d"})")), StartsWith("unknown_name"));
    CHECK_THAT(refusal(row("a", R"("Inside":{"parent":"3v1"})"), {.dangling = cli::Dangling::keep}),
               StartsWith("dangling_reference"));
    CHECK_THAT(refusal(row("d", R"("Item":{"id":1},"Link":{"to":"a"})"), by_id),
               contains(R"(line 2 renames "a" to "d")"));
    CHECK_THAT(shop.refusal(row("d", R"("Item":{"id":1})") + row("a", ""), by_id),
               contains("file:2: this entity and that of line 1 are both 0v1"));
    CHECK_THAT(shop.refusal(row("a", ""), by_id), contains("no entity of file gives the key"));
    for (const auto* key : {"Item.price", "Label", "Email.other", "Monster"}) {
        CHECK_THAT(shop.refusal("", {.key = key}), contains("Item.id, Spouse.of, Email"));
    }
    shop.settle(row("a", R"("Email":"a")"));
    CHECK(shop.settle(row("z", R"("Email":"a")"), {.key = "email.TEXT"}) == "0 1 0");
}

TEST_CASE("an upsert needs only the rights for what it changes") {
    const TemporaryDirectory folder;
    const auto access = folder.write("access", "");
    const auto add_token = [&](const std::string& name, std::vector<std::string> rights) {
        rights.insert(rights.begin(), {ECSCTL_PATH, "token", "add", access, name, "--read", "all"});
        return run(rights).out.substr(0, 32);
    };
    const auto pricer_token = add_token("pricer", {"--write", "Item", "--may", "names"});
    const auto adder_token = add_token("adder", {"--write", "Item", "--may", "names,spawn"});
    const auto reader_token = add_token("reader", {"--may", "names"});
    Shop shop({"--access", access}, "0123456789abcdef");
    shop.settle(R"({"name":"a","ttl":"1h","components":{"Item":{"id":1},"Label":"x","Enemy":{}}})");
    auto pricer = shop.another_client(pricer_token);
    auto adder = shop.another_client(adder_token);
    auto reader = shop.another_client(reader_token);

    const std::string header = "name,ttl,template,Item.id,Item.price,Label,Enemy\n";
    const auto as = [](Client& client) {
        return UpsertFlags{.key = "Item.id", .is_sheet = true, .client = &client};
    };
    const auto file = header + "a,1h,,1,5,x,true\n";
    CHECK_THAT(shop.refusal(file, as(reader)), StartsWith("read_only"));
    CHECK(shop.settle(file, as(pricer)) == "0 1 0");
    CHECK(shop.settle(file, as(reader)) == "0 0 1");
    for (const auto* line : {"a,,,1,,y,", "a,,,1,,,false", "a,1m,,1,,,", "b,,,1,,,", ",,,2,,,"}) {
        CHECK_THAT(shop.refusal(header + line, as(pricer)), StartsWith("access_denied"));
    }
    for (const auto* line : {"b,1h,,2,,,", "b,,Monster,2,,,"}) {
        CHECK_THAT(shop.refusal(header + line, as(adder)), StartsWith("access_denied"));
    }
    CHECK(shop.settle(header + "b,,,2,,,false", as(adder)) == "1 0 0");
}

}  // namespace ecsd::test::refusals_test
