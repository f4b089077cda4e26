// The attributes that change what flatc makes of JSON, held to the library's own parser.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <flatbuffers/idl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "canonical/document.hpp"
#include "json/documents/flatc_writer.hpp"
#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "schema/schema_file/schema_world.hpp"
#include "schema_file/parsed_schema.hpp"
#include "schema_file/schema_printer.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"

namespace ecsd::test::flatc_agreement_test {

using Bytes = std::vector<std::byte>;

/// A schema whose root is `T`, as both sides read it.
class Both {
public:
    explicit Both(const std::string& fbs)
        : world_(world_of(cli::parse_schema("s.fbs", fbs))), root_(*world_.find("T").value()) {
        flatc_.opts.lang_to_generate = flatbuffers::IDLOptions::kBinary;
        flatc_.opts.no_warnings = true;
        const bool parsed = flatc_.Parse((fbs + " root_type T;").c_str());
        CAPTURE(flatc_.error_);
        REQUIRE(parsed);
    }

    Result<Bytes> ours(const std::string& json) const {
        OwnedValue value{&root_};
        ECSD_TRY(ValueReader{}.read(parse_json(json).value().root(), value));
        return value.bytes;
    }

    /// In canonical form, but in flatc's own order.
    Bytes theirs(const std::string& json) {
        const bool parsed = flatc_.ParseJson(json.c_str());
        CAPTURE(json, flatc_.error_);
        REQUIRE(parsed);
        const std::span buffer(flatc_.builder_.GetBufferPointer(), flatc_.builder_.GetSize());
        Bytes canonical;
        append_canonical(*without_attributes(root_).document, std::as_bytes(buffer), {}, canonical)
            .value();
        return canonical;
    }

    std::string printed(const Bytes& bytes) const {
        std::string json;
        write_json(json, {&root_, bytes});
        return json;
    }

    /// The JSON as it is written back, or the refusal.
    std::string reread(const std::string& json) const {
        const auto bytes = ours(json);
        return bytes ? printed(*bytes) : bytes.error().message;
    }

    void check_agreement(const std::string& json) {
        CAPTURE(json);
        const auto stored = ours(json).value();
        REQUIRE(printed(stored) == printed(theirs(json)));
        REQUIRE(ours(printed(stored)).value() == stored);
        // Not by bytes: those of a flexbuffer depend on the order in which its keys were given.
        const auto for_flatc = flatc_json(*root_.document, stored).value();
        REQUIRE(flatc_json(*root_.document, theirs(for_flatc)).value() == for_flatc);
    }

private:
    Catalog world_;
    const Component& root_;
    flatbuffers::Parser flatc_;
};

struct KeyType {
    std::string type;
    /// For a table's field.
    std::string default_value;
    std::vector<std::string> keys;
};

TEST_CASE("vectors with every type of key are sorted as flatc sorts them") {
    const auto key = GENERATE(values<KeyType>({
        {"string",
         "",
         {R"("")", R"("a")", R"("ab")", R"("B")", R"("é")", R"("a\u0000")", R"("z")"}},
        {"byte", " = 5", {"-128", "-1", "0", "5", "6", "127"}},
        {"ushort", " = 256", {"0", "1", "255", "256", "65535"}},
        {"long", "", {"-9223372036854775807", "-1", "0", "9007199254740992", "9007199254740993"}},
        {"ulong", " = 2", {"0", "2", "9223372036854775808", "18446744073709551615"}},
        {"float", " = 1.5", {"-inf", "-2.5", "-1", "0", "1.5", "1e10", "inf"}},
        {"bool", " = true", {"false", "true"}},
        {"E", " = Up", {R"("Down")", R"("Level")", R"("Up")"}},
    }));
    Both both(fmt::format(
        R"(enum E : short {{ Down = -1, Level, Up }}
           struct S {{ n: ubyte; k: {0} (key); }}
           table Row {{ n: ubyte; k: {1}{2} (key); rows: [Row]; }}
           union U {{ Row }}
           table T {{ structs: [S]; rows: [Row]; u: U; inner: [ubyte] (nested_flatbuffer: "Row"); }})",
        key.type == "string" ? "int" : key.type, key.type, key.default_value));
    for (int seed = 0; seed < 20; ++seed) {
        Random random(seed);
        const auto elements = [&](const std::string& more) {
            std::vector<std::string> list;
            for (const auto& value : key.keys) {
                const auto place = list.begin() + random.below(std::ssize(list) + 1);
                if (!random.one_in(5)) {
                    list.insert(place,
                                fmt::format(R"({{"n":{},"k":{}{}}})", list.size(), value, more));
                }
            }
            return fmt::format("[{}]", fmt::join(list, ","));
        };
        const auto row = fmt::format(R"({{"k":{},"rows":{}}})", key.keys[0], elements(""));
        both.check_agreement(
            fmt::format(R"({{"structs":{0},"rows":{1},"u_type":"Row","u":{2},"inner":{2}}})",
                        key.type == "string" ? "[]" : elements(""),
                        elements(R"(,"rows":)" + elements("")), row));
    }
}

TEST_CASE("equal keys keep their order, and a key that is NaN is refused at its given place") {
    const Both both(R"(struct S { k: float (key); n: int; } table R { k: double (key); n: int; }
        table T { s: [S]; r: [R]; })");
    for (const std::string name : {"s", "r"}) {
        std::vector<std::string> given(40);
        for (std::size_t n = 0; n < given.size(); ++n) {
            given[n] = fmt::format(R"({{"k":{}.0,"n":{}}})", n * 7 % 3, n);
        }
        const auto document = [&] {
            return fmt::format(R"({{"{}":[{}]}})", name, fmt::join(given, ","));
        };
        const auto stored = both.reread(document());
        // By key, and then by number.
        std::ranges::sort(given, {}, [](const std::string& element) {
            return std::tuple{element[5], element.size(), element};
        });
        CHECK(stored == document());
        CHECK(both.reread(R"({")" + name + R"(":[{"k":3},{"k":nan},{"k":1}]})") ==
              "T." + name + "[1].k: it is the key, so it cannot be NaN");
    }
}

TEST_CASE("text in a hash field is hashed as flatc hashes it, unless it spells a number") {
    Both both(R"(struct S { a: long (hash: "fnv1_64"); }
        table T { s: S; a: ulong (hash: "fnv1a_64"); b: int (hash: "fnv1a_32");
                  v: [uint] (hash: "fnv1_32"); c: ushort (hash: "fnv1a_16"); })");
    both.check_agreement(R"({"s":{"a":"x"},"a":"oak.png","b":" é ","v":["",7,"nan"]})");
    both.check_agreement(R"({"s":{"a":-42},"a":42})");
    CHECK(both.reread(R"({"a":"42","c":"a"})") == R"({"a":"42","b":0,"c":52512})");
    CHECK_THAT(both.reread(R"({"a":"1.5"})"), contains("expected a whole number"));
}

TEST_CASE("a flexbuffer takes any JSON value as flatc does, or its own bytes") {
    Both both("table T { n: int; f: [ubyte] (flexbuffer); }");
    for (const std::string value :
         {"7", "-70000", "0.1234567890123456", "1e-20", "true", R"("é")", "{}", "[1,-2,300]",
          "[1.5,inf]", R"({"b":[null,"x","x"],"a":{"b":9007199254740993}})"}) {
        both.check_agreement(R"({"f":)" + value + "}");
    }
    CHECK(both.reread(R"({"f":7})") == R"({"n":0,"f":[7,4,1]})");
    CHECK_THAT(both.reread(R"({"f":[1,2,3]})"), contains("T.f: ") && contains("--flexbuffers"));
    CHECK_THAT(both.reread(R"({"f":{"a":1,"a":2}})"), contains("given twice"));
    const auto nested = [](std::size_t depth) {
        return R"({"f":)" + std::string(depth, '[') + "-1" + std::string(depth, ']') + "}";
    };
    const auto deepest = both.reread(nested(64));
    CHECK(both.reread(deepest) == deepest);
    CHECK_THAT(both.reread(nested(65)), contains("nests more than 64 deep"));
}

TEST_CASE("a handle is read in the form of flatc's struct too") {
    const auto world = world_of(cli::parse_schema(
        "s.fbs", R"(include "ecsd.fbs"; struct L { to: [ecsd_types.Handle:2]; })"));
    OwnedValue value{world.find("L").value()};
    const auto read = [&](const std::string& first) {
        const auto json = R"({"to":[)" + first + R"(,{"slot":0,"generation":0}]})";
        return ValueReader{}.read(parse_json(json).value().root(), value);
    };
    CHECK_FALSE(read(R"({"slot":12})"));
    CHECK_FALSE(read(R"({"slot":12,"generation":3,"x":1})"));
    read(R"({"generation":3,"slot":12})").value();
    std::string json;
    write_json(json, value);
    CHECK(json == R"({"to":["12v3",null]})");
}

TEST_CASE("a printed schema has the attributes of its fields") {
    const auto world = world_of(cli::parse_schema("s.fbs", R"(include "ecsd.fbs";
        struct S { a: uint (key, hash: "fnv1_32"); } table Tag { name: string (key); }
        table Ids (collection: "list") { ids: [long] (hash: "fnv1a_64"); }
        table T { s: [S]; f: [ubyte] (flexbuffer); })"));
    const auto printed = cli::print_schema(world, world.all());
    CHECK(printed.caveats.empty());
    CHECK_THAT(printed.text,
               contains(R"(a: uint (key, hash: "fnv1_32");)") && contains("name: string (key);") &&
                   contains(R"([long] (hash: "fnv1a_64");)") && contains("[ubyte] (flexbuffer);"));
}

std::string refusal(const std::string& text) {
    const auto declarations = cli::parse_schema("s.fbs", text);
    return declarations ? "accepted" : declarations.error().message;
}

TEST_CASE("the members of enums and unions may have attributes") {
    const auto world = world_of(cli::parse_schema("s.fbs", R"fbs(attribute "note"; namespace n;
        enum Tool : byte { Hand = -1 (note: -1.5e-3), Flint (deprecated, "note": "a, (b)"),
                           Axe = 7 /* (x) */ (deprecated), }
        table A {}
        union U { n.A (deprecated, was: "Old"), Other: A = 5 (
            note: 'x') }
        table T { tool: Tool; u: U; })fbs"));
    const auto& document = *world.find("T").value()->document;
    CHECK(document.tables[0].fields[0].field.enumeration->values ==
          std::vector<EnumValue>{{"Hand", -1}, {"Flint", 0}, {"Axe", 7}});
    CHECK(document.unions[0].fields.at(1).id == 5);
    CHECK_THAT(refusal("enum E : byte { A (\ndeprecated) }\nstruct S { x: Nope; }"),
               contains("s.fbs:3:"));
    CHECK_THAT(refusal("enum E : byte { A (deprecated, B }"), contains("s.fbs:1:"));
    CHECK_THAT(refusal("enum E : byte { A (ecsd_later) }"), contains("no attribute (ecsd_later)"));
}

TEST_CASE("a rename that cannot be meant is refused with its line") {
    const auto renamed = [](const std::string& text) {
        return refusal("include \"ecsd.fbs\";\nenum E : byte (ecsd_renamed: \"" + text +
                       "\") { A }");
    };
    CHECK_THAT(renamed("B = A"), contains("s.fbs:2: E: ") && contains(R"("Old -> New")"));
    CHECK_THAT(renamed("A -> B"), contains(R"("B", which it does not declare)"));
    CHECK_THAT(renamed("-> A"), contains("the old name of A"));
    CHECK_THAT(renamed("B -> A, C -> A"), contains("both B and C"));
    CHECK_THAT(refusal(R"(enum E : byte (ecsd_renamed: "B -> A") { A })"),
               contains(R"(include "ecsd.fbs")"));
    CHECK_THAT(refusal(R"(include "ecsd.fbs"; table T (ecsd_renamed: "B -> A") {})"),
               contains("belongs on an enum"));
}

TEST_CASE("newer syntax that stays refused names its cause") {
    const std::string text =
        GENERATE("table T { v: [ubyte] (offset64); }", "table T { v: [ubyte] (vector64); }",
                 "table A {} union U : int { A }");
    CHECK_THAT(refusal(text), contains(cli::parser_is_recent ? "so it cannot have"
                                                             : "the parser of FlatBuffers 2."));
    CHECK_THAT(
        refusal("struct S { k: [ubyte:2] (key); }"),
        contains(cli::parser_is_recent ? "accepted" : "too old for a struct or an array as a key"));
}

TEST_CASE("a key that is a struct or an array is compared part by part") {
    auto components = cli::parse_schema("s.fbs", R"(struct K { a: [byte:2]; b: float; }
        table R { k: K; } table T { r: [R]; })")
                          .value();
    const auto keyed =
        with_edited_fields(components.back().component, [](std::string_view owner, Field& field) {
            return owner == "R" && field.attributes.try_emplace("key").second;
        });
    OwnedValue value{&keyed};
    const auto tape = parse_json(
        R"({"r":[{"k":{"a":[1,0]}},{"k":{"a":[0,1],"b":2}},{"k":{"a":[0,1],"b":-1}},{"k":{"a":[0,-1]}}]})");
    ValueReader{}.read(tape.value().root(), value).value();
    std::string json;
    write_json(json, value);
    CHECK(json == R"({"r":[{"k":{"a":[0,-1],"b":0.0}},{"k":{"a":[0,1],"b":-1.0}},)"
                  R"({"k":{"a":[0,1],"b":2.0}},{"k":{"a":[1,0],"b":0.0}}]})");
}

}  // namespace ecsd::test::flatc_agreement_test
