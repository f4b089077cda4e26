#include <string>
#include <vector>

#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "schema/json/random_description.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "types/description.hpp"
#include "types/field.hpp"

namespace ecsd::test::value_test {

Component value_component(const std::string& name, std::vector<Field> fields) {
    return {name, ComponentKind::value, false, make_struct(name, std::move(fields))};
}

/// The JSON as it is written back, or the reason why it was refused.
std::string reread(const Component& component, const Field& field, std::string_view json,
                   ValueReader reader = ValueReader{}) {
    const auto tape = parse_json(json).value();
    std::vector bytes(field.size(), std::byte{0xFF});
    if (const auto read = reader.read(tape.root(), component, field, bytes); !read) {
        return read.error().message;
    }
    std::string text;
    write_json(text, field, bytes.data());
    return text;
}

std::string reread(Field field, std::string_view json) {
    field.name = "v";
    return reread(value_component("T", {field}), field, json);
}

std::string reread(FieldType type, std::string_view json) {
    return reread(Field{.type = type}, json);
}

Field enum_field(const EnumType& type) {
    return {.type = type.underlying, .enumeration = std::make_shared<EnumType>(type)};
}

TEST_CASE("random values of random components survive JSON bit for bit") {
    const auto seed = GENERATE(range(0, 40));
    Random random(seed);
    RandomDescriptions descriptions(random);
    for (int i = 0; i < 30; ++i) {
        const auto component = descriptions.component();
        REQUIRE(check_description(component));
        std::vector<std::byte> original(component.size());
        if (component.layout) {
            descriptions.fill(whole_value(component), original.data());
        }
        std::string text;
        write_json(text, {&component, original});
        CAPTURE(seed, text);

        std::vector copy(component.size(), std::byte{0xAA});
        ValueReader{}.read(parse_json(text).value().root(), component, copy).value();
        REQUIRE(copy == original);
    }
}

TEST_CASE("floats are rounded once and written in their shortest form") {
    CHECK(reread(FieldType::float32, "0.1") == "0.1");
    CHECK(reread(FieldType::float32, "7.038531e-26") == "7.038531e-26");
    CHECK(reread(FieldType::float32, "1") == "1.0");
    CHECK(reread(FieldType::float32, R"("+2.50")") == "2.5");
    CHECK(reread(FieldType::float32, "-0.0") == "-0.0");
    CHECK(reread(FieldType::float32, "-0") == "-0.0");
    CHECK(reread(FieldType::float32, "1e-45") == "1e-45");
    CHECK(reread(FieldType::float64, "5e-324") == "5e-324");
    CHECK(reread(FieldType::float64, "100000000000000000000000") == "1e+23");
    CHECK(reread(FieldType::float32, R"("nan")") == R"("NaN")");
    CHECK(reread(FieldType::float64, R"("Infinity")") == R"("Infinity")");
    CHECK(reread(FieldType::float64, R"("-Infinity")") == R"("-Infinity")");
}

TEST_CASE("an integer may be spelled in any way that is exact") {
    const auto* spelling = GENERATE("1000", R"("1000")", "1000.0", "1e3", "0.01E+5", "10000e-1");
    CHECK(reread(FieldType::int16, spelling) == "1000");
}

TEST_CASE("integers reach both ends of their range") {
    CHECK(reread(FieldType::int8, "-128") == "-128");
    CHECK(reread(FieldType::uint8, "-0") == "0");
    CHECK(reread(FieldType::int64, "-9223372036854775808") == R"("-9223372036854775808")");
    CHECK(reread(FieldType::uint64, "18446744073709551615.0") == R"("18446744073709551615")");
    CHECK(reread(FieldType::int64, "9007199254740993.0") == R"("9007199254740993")");
    CHECK(reread(FieldType::int32, R"("0e99999999999999999999")") == "0");
}

TEST_CASE("a number that does not fit is refused and never wrapped") {
    CHECK(reread(FieldType::uint8, "300") == "T.v: 300 is out of range for ubyte (0 to 255)");
    CHECK_THAT(reread(FieldType::int8, "128"), contains("out of range"));
    CHECK_THAT(reread(FieldType::int8, "-129"), contains("out of range"));
    CHECK_THAT(reread(FieldType::uint64, "-1"), contains("out of range"));
    CHECK_THAT(reread(FieldType::uint64, "18446744073709551616"), contains("out of range"));
    CHECK_THAT(reread(FieldType::int64, "1e30"), contains("out of range"));
    CHECK_THAT(reread(FieldType::float32, "3.5e38"), contains("out of range"));
    CHECK_THAT(reread(FieldType::float32, "1e-60"), contains("out of range"));
    CHECK(reread(FieldType::int32, "1.5") == "T.v: expected a whole number, not 1.5");
    CHECK_THAT(reread(FieldType::int32, "1.00000000000000000001"), contains("whole number"));
}

TEST_CASE("what is not a number is not taken for one") {
    const auto type = GENERATE(FieldType::int32, FieldType::float32);
    const auto* json = GENERATE("null", "true", "[]", R"("")", R"("1,5")", R"("0x10")", R"("1e")",
                                R"("+-1")", R"("-")");
    CHECK_THAT(reread(type, json), contains("T.v: expected a number, not"));
}

TEST_CASE("a boolean is true or false or one or zero") {
    CHECK(reread(FieldType::boolean, "true") == "true");
    CHECK(reread(FieldType::boolean, R"("FALSE")") == "false");
    CHECK(reread(FieldType::boolean, "1.0") == "true");
    CHECK(reread(FieldType::boolean, "2") == "T.v: expected true or false, not 2");
    CHECK(reread(FieldType::boolean, "null") == "T.v: expected true or false, not null");
}

TEST_CASE("an enum takes its names and its declared numbers") {
    const auto side = enum_field({"Side", FieldType::int8, false, {{"Left", -1}, {"Right", 1}}});
    CHECK(reread(side, R"("left")") == R"("Left")");
    CHECK(reread(side, R"(" Left ")") == R"("Left")");
    CHECK(reread(side, "-1") == R"("Left")");
    CHECK(reread(side, "0") == "0");
    CHECK(reread(side, "2") == "T.v: Side has no value 2 (its values: Left, Right)");
    CHECK_THAT(reread(side, R"("Rihgt")"), contains(R"(Did you mean "Right"?)"));
    CHECK_THAT(reread(side, R"("Left Right")"), contains("has no value"));
    CHECK_THAT(reread(side, R"("")"), contains("has no value"));

    const std::int8_t undeclared = 5;
    std::string text;
    write_json(text, side, reinterpret_cast<const std::byte*>(&undeclared));
    CHECK(text == "5");
}

TEST_CASE("bit flags are names with spaces between them") {
    const auto mode = enum_field({"Mode", FieldType::uint8, true, {{"Read", 1}, {"Write", 4}}});
    CHECK(reread(mode, R"("write | read")") == R"("Read Write")");
    CHECK(reread(mode, "5") == R"("Read Write")");
    CHECK(reread(mode, R"("")") == "0");
    CHECK_THAT(reread(mode, "3"), contains("has no value 3"));
}

TEST_CASE("structs zero what is omitted and name the path of what is wrong") {
    const auto point = make_struct("Point", {{"x", FieldType::int8}, {"y", FieldType::int32}});
    const auto line = value_component(
        "Line", {{.name = "ends", .type = FieldType::structure, .length = 2, .structure = point}});
    const auto read = [&](const char* json) { return reread(line, whole_value(line), json); };

    CHECK(read(R"({"Ends":[{"Y":2},{}]})") == R"({"ends":[{"x":0,"y":2},{"x":0,"y":0}]})");
    CHECK(read(R"({"ends":[{},{"x":1,"X":2}]})") == "Line.ends[1].x: the field is given twice");
    CHECK(read(R"({"ends":[{"depth":1},{}]})") ==
          R"(Line.ends[0]: Point has no field "depth" (its fields: x, y).)");
    CHECK(read(R"({"ends":[{}]})") == "Line.ends: expected an array of 2, not of 1");
    CHECK(read(R"({"ends":[{},{},{}]})") == "Line.ends: expected an array of 2, not of 3");
    CHECK(read("[1]") == "Line: expected an object (fields: ends), not an array");
}

TEST_CASE("a handle field takes a handle or null and a name only through a resolver") {
    CHECK(reread(FieldType::handle, R"("12V3")") == R"("12v3")");
    CHECK(reread(FieldType::handle, R"("0v0")") == "null");
    CHECK_THAT(reread(FieldType::handle, R"("hero")"), contains("expected a handle"));
    CHECK_THAT(reread(FieldType::handle, R"("4294967296v1")"), contains("out of range"));
    CHECK_THAT(reread(FieldType::handle, '"' + to_string(pending_entity(0)) + '"'),
               contains("out of range"));

    const Field field{"v", FieldType::handle};
    const ValueReader reader([](const EntityReference& reference) {
        return Entity{static_cast<std::uint32_t>(reference.name.size()), 1};
    });
    CHECK(reread(value_component("T", {field}), field, R"("hero")", reader) == R"("4v1")");
}

TEST_CASE("an entity is one line that is safe on a terminal") {
    const auto target = value_component("game.Target", {{"entity", FieldType::handle}});
    const Component tag{"game.Player"};
    const Entity other{7, 1};
    const std::vector<ComponentValue> values{{&target, std::as_bytes(std::span{&other, 1})},
                                             {&tag}};
    const std::string name = "Zoë \"\\\n\x1B\u009B";

    std::string text;
    write_entity_json(text, {12, 3}, name, values);
    CHECK(text == R"({"entity":"12v3","name":"Zoë \"\\\n\u001b\u009b",)"
                  R"("components":{"game.Target":{"entity":"7v1"},"game.Player":{}}})");

    text.clear();
    write_entity_json(text, {12, 3}, "", values, [](Entity) { return false; });
    CHECK(text ==
          R"({"entity":"12v3","components":{"game.Target":{"entity":null},"game.Player":{}}})");
}

TEST_CASE("a warm reader and writer allocate nothing") {
    Random random(1);
    RandomDescriptions descriptions(random);
    for (int i = 0; i < 50; ++i) {
        const auto component = descriptions.component();
        std::vector<std::byte> bytes(component.size());
        if (component.layout) {
            descriptions.fill(whole_value(component), bytes.data());
        }
        std::string text;
        write_json(text, {&component, bytes});
        const auto tape = parse_json(text).value();
        ValueReader reader;
        reader.read(tape.root(), component, bytes).value();

        const auto before = allocation_count();
        reader.read(tape.root(), component, bytes).value();
        text.clear();
        write_json(text, {&component, bytes});
        const auto after = allocation_count();
        REQUIRE(after == before);
    }
}

}  // namespace ecsd::test::value_test
