#include <chrono>
#include <string>
#include <vector>

#include "base/duration.hpp"
#include "json/given_paths.hpp"
#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "schema/json/random_description.hpp"
#include "support/catch.hpp"
#include "types/field.hpp"

namespace ecsd::test::sequence_test {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

Component collection(CollectionKind kind, Field element = {"items", FieldType::uint16}) {
    return {.name = "Bag",
            .kind = ComponentKind::collection,
            .element = std::move(element),
            .collection = kind,
            .capacity = kind == CollectionKind::array_ring ? 4U : 0U};
}

/// Reads `json`, then `over` on top. Gives the value as it is written back, or the refusal.
std::string reread(const Component& component, std::string_view json, std::string_view over = "{}",
                   const HandleFilter& keep = {}) {
    OwnedValue value{&component, std::vector(24, std::byte{1}), 9};
    ValueReader reader;
    if (const auto read = reader.read(parse_json(json).value().root(), value); !read) {
        return read.error().message;
    }
    reader.read_over(parse_json(over).value().root(), value).value();
    std::string text;
    write_json(text, value, keep);
    return text;
}

TEST_CASE("random collections survive JSON bit for bit") {
    Random random(7);
    RandomDescriptions descriptions(random);
    for (int i = 0; i < 300; ++i) {
        const auto held = descriptions.component();
        if (!held.layout) {
            continue;
        }
        auto element = random.one_in(2) ? whole_value(held) : held.layout->fields.front();
        element.name = "items";
        element.length = 0;
        const auto component = collection(CollectionKind::array_ring, element);
        OwnedValue original{&component, {}, random.one_in(2) ? 0 : 5 + random.below(9U)};
        original.bytes.resize(random.below(5U) * std::size_t{element.size()});
        for (std::size_t at = 0; at < original.bytes.size(); at += element.size()) {
            descriptions.fill(element, &original.bytes[at]);
        }
        std::string text;
        write_json(text, original);
        CAPTURE(i, text);

        OwnedValue copy{&component, std::vector(99, std::byte{0xAA}), 77};
        ValueReader{}.read(parse_json(text).value().root(), copy).value();
        REQUIRE(copy.bytes == original.bytes);
        REQUIRE(copy.capacity == original.capacity);
    }
}

TEST_CASE("text and collections have the shape of their declarations or come bare") {
    const Component label{
        .name = "Label", .kind = ComponentKind::text, .element = {"text", FieldType::uint8}};
    CHECK(reread(label, R"({"Text":"Zoë\u0000\"\n"})") == R"({"text":"Zoë\u0000\"\n"})");
    CHECK(reread(label, R"("hi")") == R"({"text":"hi"})");
    CHECK(reread(label, "{}") == R"({"text":""})");
    CHECK(reread(label, R"({"text":null})") == R"({"text":""})");
    CHECK(reread(label, "null") == "Label.text: expected a string, not null");
    CHECK(reread(label, "12") == "Label.text: expected a string, not 12");

    const auto list = collection(CollectionKind::list);
    CHECK(reread(list, R"([3,"7",1.0])") == R"({"items":[3,7,1]})");
    CHECK(reread(list, "{}") == R"({"items":[]})");
    CHECK(reread(list, "[3,-1]") == "Bag.items[1]: -1 is out of range for ushort (0 to 65535)");
    CHECK(reread(list, R"({"items":[],"ITEMS":[]})") == "Bag.items: the field is given twice");
    CHECK(reread(list, R"({"capacity":2})") ==
          R"(Bag has no field "capacity" (its fields: items).)");

    const auto ring = collection(CollectionKind::array_ring);
    CHECK(reread(ring, R"({"capacity":8,"items":[1]})") == R"({"items":[1],"capacity":8})");
    CHECK(reread(ring, R"({"capacity":4})") == R"({"items":[]})");
    CHECK(reread(ring, R"({"capacity":8})", "[2]") == R"({"items":[2],"capacity":8})");
    CHECK_THAT(reread(ring, R"({"capacity":0})"), contains("Bag.capacity: expected a length"));

    const auto friends = collection(CollectionKind::queue, {"who", FieldType::handle});
    CHECK(reread(friends, R"(["1v1","2v1"])", "{}", [](Entity who) { return who.slot == 2; }) ==
          R"({"who":[null,"2v1"]})");
}

TEST_CASE("reading over a struct changes the paths that are given and no others") {
    const auto point = make_struct("Point", {{"x", FieldType::int8}, {"y", FieldType::int8}});
    const auto type = make_struct(
        "T", {{.name = "ends", .type = FieldType::structure, .length = 2, .structure = point},
              {"on", FieldType::boolean},
              {"who", FieldType::handle}});
    const Component component{"T", ComponentKind::value, false, type};
    const auto* whole = R"({"ends":[{"x":1,"y":2},{"x":3,"y":4}],"on":true,"who":"1v1"})";
    const auto* part = R"({"who":null,"ON":false,"ends":[{"y":0},{"x":5,"y":6}]})";
    const auto paths = [&](const char* json) {
        return given_paths(parse_json(json).value().root(), *type);
    };

    CHECK(reread(component, whole, part) ==
          R"({"ends":[{"x":1,"y":0},{"x":5,"y":6}],"on":false,"who":null})");
    CHECK(paths(part) == Texts{"ends[0].y", "ends[1]", "on", "who"});
    CHECK(paths(whole) == Texts{""});
    CHECK(paths(R"({"ends":[{},{}]})").empty());
}

TEST_CASE("a time to live is exact to the microsecond") {
    std::string text;
    write_entity_json(text, {12, 3}, "hero", {}, {}, 4998ms);
    CHECK(text == R"({"entity":"12v3","name":"hero","ttl":"4.998s","components":{}})");
    CHECK(duration_text(100s) == "100s");
    CHECK(duration_text(0s) == "0s");

    Random random(3);
    for (int i = 0; i < 2000; ++i) {
        const std::chrono::microseconds us((random.bits() % max_ttl_us) >> random.below(50));
        REQUIRE(parse_duration(duration_text(us)).value() == us);
    }
    CHECK(parse_duration("1d 2H3m4s5ms6us").value() == 26h + 3min + 4s + 5ms + 6us);
    CHECK(parse_duration(" 1.5 h ").value() == 90min);
    CHECK(parse_duration("1e3").value() == 1000s);
    for (const auto* bad :
         {"", "s", "-1s", "5x", "1h30", "1s1h", "1,5s", "nan", "infs", "0.1us", "400000d"}) {
        CAPTURE(bad);
        CHECK_FALSE(parse_duration(bad));
    }
}

}  // namespace ecsd::test::sequence_test
