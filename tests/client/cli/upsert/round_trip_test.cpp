// What ecsctl writes goes back into the same world, and into an empty one.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/cli/upsert/shop.hpp"
#include "json/value_writer.hpp"
#include "support/catch.hpp"
#include "support/daemon/process.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::round_trip_test {

constexpr std::uint32_t entity_count = if_optimised(2'000U, 300U);

class Filler {
public:
    /// Each entity has its number as `Item.id`. A tenth are then despawned.
    void fill(Shop& shop) {
        std::string file;
        for (std::uint32_t id = 0; id < entity_count; ++id) {
            file += entity(id);
        }
        const TemporaryDirectory folder;
        shop.ecsctl({"import", folder.write("world.jsonl", file)});
        REQUIRE(shop.client.despawn(Filter{.where = "Item.price == 7"}).value().count > 0);
    }

private:
    std::string one_of(const std::vector<std::string>& values) { return random_.pick(values); }

    std::string text() {
        static const std::vector<std::string> parts{
            "=",           "+",    "-",    "@",    "'",  "\"",   ",", ";",   " ",
            "\t",          "\r",   "\n",   "\r\n", "\\", {'\0'}, "1", "007", "1,234",
            "1.23457E+17", "#N/A", "TRUE", "null", "{",  "[]",   "é", "＝",  "\xEF\xBB\xBF",
            "Total",       "sep=;"};
        std::string text;
        for (auto count = random_.below(4); count > 0; --count) {
            text += random_.pick(parts);
        }
        return text;
    }

    std::string real() {
        return one_of({"0", "-0.0", "0.1", "1.234", "-2500", "1e20", "1e-45", "3.4028235e38",
                       "123457000000000000", "NaN", "Infinity", "-Infinity"});
    }

    std::string handle() {
        return random_.one_in(4) ? "null" : fmt::format(R"("{}v1")", random_.below(entity_count));
    }

    std::string list(std::string (Filler::*element)()) {
        std::vector<std::string> elements(random_.below(4U));
        for (auto& one : elements) {
            one = (this->*element)();
        }
        return fmt::format("[{}]", fmt::join(elements, ","));
    }

    std::string whole() { return one_of({"0", "-1", "1000", "2147483647"}); }

    std::string entity(std::uint32_t id) {
        const std::vector<std::string> optional{
            fmt::format(
                R"("Shelf":{{"corners":[{{"x":-128,"y":{}}},{{}}],"rarity":{},"is_full":{},"serial":{}}})",
                real(), one_of({"0", "1"}), one_of({"0", "1"}),
                one_of({"0", "1000000000000000000", "18446744073709551615"})),
            fmt::format(R"("Link":{{"to":{},"note":{}}})", handle(), whole()),
            fmt::format(R"("Place":{{"x":{}}})", real()),
            R"("Label":)" + json_string(text()),
            R"("Bag":)" + list(&Filler::whole),
            R"("Ring":)" + list(&Filler::whole),
            fmt::format(R"("Trail":{{"items":{},"capacity":{}}})", list(&Filler::real),
                        1 + random_.below(4)),
            R"("Friends":)" + list(&Filler::handle),
            fmt::format(R"("Quest":{{"giver":{},"odds":{},"prizes":[{{"name":{}}}]}})", handle(),
                        real(), json_string(text())),
            R"("Enemy":{})"};
        auto components = fmt::format(R"("Item":{{"id":{},"price":{},"weight":{}}})", id,
                                      random_.below(10), real());
        for (const auto& component : optional) {
            components += random_.one_in(2) ? ',' + component : "";
        }
        const auto name = random_.one_in(2) ? "" : fmt::format("{} no. {}.", text(), id);
        return fmt::format(R"({{"entity":"{}v1","name":{},"ttl":{},"components":{{{}}}}})", id,
                           json_string(name), one_of({"null", "3600"}), components) +
               '\n';
    }

    Random random_{1};
};

/// With each handle as the id of its entity, so that two worlds can be compared.
std::map<std::string, Cells> by_id(Shop& shop) {
    const auto world = shop.contents();
    std::map<std::string, Cells> entities;
    for (auto [entity, cells] : world) {
        for (const auto* column : {"Link.to", "Friends", "Quest"}) {
            auto& json = cells[column];
            for (auto end = json.find("v1\""); end != std::string::npos; end = json.find("v1\"")) {
                const auto start = json.rfind('"', end) + 1;
                const auto target = parse_entity(json.substr(start, end + 2 - start)).value();
                json.replace(start, end + 2 - start, '#' + world.at(target).at("Item.id"));
            }
        }
        entities[cells.at("Item.id")] = cells;
    }
    return entities;
}

TEST_CASE("what query and export write upserts back and changes nothing") {
    Shop shop;
    Filler().fill(shop);
    const auto unchanged = fmt::format("0 0 {}", shop.client.count().value());
    const auto sequence = shop.sequence();
    for (const std::string command : {"query", "export"}) {
        for (const std::string format : {"csv", "json"}) {
            const auto file = shop.ecsctl({command, "--format", format});
            for (const auto* key : {"", "Item.id"}) {
                const auto report = shop.report(file, {.key = key, .is_sheet = format == "csv"});
                CAPTURE(command, format, key, report.differences);
                CHECK(report.outcome == unchanged);
            }
        }
    }
    const auto part = shop.ecsctl({"query", "--with", "Link", "--show", "Link", "--format", "csv"});
    CHECK_THAT(shop.upsert(part, {.is_sheet = true}), Catch::Matchers::StartsWith("0 0 "));
    CHECK(shop.sequence() == sequence);
}

TEST_CASE("an export gives an empty world the same entities in CSV as in JSON") {
    Shop source;
    Filler().fill(source);
    const TemporaryDirectory folder;
    const auto sheet = source.ecsctl({"export", "--format", "csv"});
    Shop from_json;
    from_json.ecsctl({"import", folder.write("world.jsonl", source.ecsctl({"export"}))});
    const auto expected = by_id(from_json);
    REQUIRE(expected.size() == source.client.count().value());

    Shop imported;
    imported.ecsctl({"import", folder.write("world.csv", sheet)});
    Shop upserted;
    upserted.settle(sheet, {.key = "Item.id", .is_sheet = true});
    for (Shop* shop : {&imported, &upserted}) {
        const auto entities = by_id(*shop);
        REQUIRE(entities.size() == expected.size());
        for (const auto& [id, cells] : expected) {
            REQUIRE(entities.at(id) == cells);
        }
    }
}

}  // namespace ecsd::test::round_trip_test
