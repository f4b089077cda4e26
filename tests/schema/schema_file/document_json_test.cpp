// JSON for documents is tested here, where their descriptions can come from a schema.

#include <array>
#include <string>
#include <vector>

#include <flatbuffers/idl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "canonical/document.hpp"
#include "json/documents/flatc_writer.hpp"
#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "rich_generated.h"
#include "schema/json/random_description.hpp"
#include "schema/schema_file/schema_world.hpp"
#include "support/catch.hpp"
#include "support/daemon/process.hpp"
#include "types/table_field.hpp"

namespace ecsd::test::document_json_test {

using Kind = TableField::Kind;

/// Makes JSON as `write_json` should give it, without ever making a buffer.
class RandomJson {
public:
    RandomJson(Random& random, const DocumentType& type) : random_(random), type_(type) {}

    std::string table(const TableType& type, int depth) {
        std::vector<std::string> members;
        for (const auto& field : type.fields) {
            const bool always = field.required || (is_scalar(field) && !field.optional);
            if (field.deprecated || (!always && (depth == 0 || random_.one_in(2)))) {
                continue;
            }
            std::vector<std::string> tags;
            std::vector<std::string> values(field.vector ? random_.below(4U) : 1);
            for (auto& value : values) {
                const auto& held = field.kind == Kind::table_union
                                       ? random_.pick(type_.unions[field.index].fields)
                                       : field;
                tags.push_back('"' + held.field.name + '"');
                value = one(held, depth - 1);
            }
            const auto add = [&](const std::string& name, const std::vector<std::string>& items) {
                const auto joined = fmt::to_string(fmt::join(items, ","));
                members.push_back('"' + name +
                                  "\":" + (field.vector ? '[' + joined + ']' : joined));
            };
            if (field.kind == Kind::table_union) {
                add(field.field.name + "_type", tags);
            }
            add(field.field.name, values);
        }
        return fmt::format("{{{}}}", fmt::join(members, ","));
    }

private:
    std::string one(const TableField& field, int depth) {
        if (field.kind == Kind::string) {
            return random_.pick(std::array{R"("")", R"("a")", R"("Zoë \"\n\u0000")", R"("four")"});
        }
        if (field.kind != Kind::value) {
            return table(type_.tables[field.index], depth);
        }
        auto bytes = field.default_value;
        bytes.resize(field.field.size());
        if (!random_.one_in(3)) {
            RandomDescriptions(random_).fill(field.field, bytes.data());
        }
        std::string text;
        write_json(text, field.field, bytes.data());
        return text;
    }

    Random& random_;
    const DocumentType& type_;
};

OwnedValue value_of(const Component& component, const std::string& json) {
    OwnedValue value{&component};
    ValueReader{}.read(parse_json(json).value().root(), value).value();
    return value;
}

std::string json_of(ComponentValue value, const HandleFilter& keep = {}) {
    std::string text;
    write_json(text, value, keep);
    return text;
}

/// The JSON as it is written back, or `line: refusal`.
std::string reread(const Component& component, const std::string& json) {
    OwnedValue value{&component};
    ValueReader reader;
    const auto read = reader.read(parse_json(json).value().root(), value);
    return read ? json_of(value) : fmt::format("{}: {}", reader.line(), read.error().message);
}

TEST_CASE("random documents survive JSON and are the ones that flatc makes of it") {
    const auto world = rich_world();
    const Component& tree = *world.find("Tree").value();
    flatbuffers::IDLOptions options;
    options.lang_to_generate = flatbuffers::IDLOptions::kBinary;
    options.no_warnings = true;
    flatbuffers::Parser flatc(options);
    std::array<const char*, 3> folders{TEST_SCHEMAS_DIR, BUILTIN_SCHEMA_DIR, nullptr};
    REQUIRE(flatc.Parse(read_file(TEST_SCHEMAS_DIR "/rich.fbs").c_str(), folders.data()));

    for (int seed = 0; seed < 150; ++seed) {
        Random random(seed);
        const auto json = RandomJson(random, *tree.document).table(tree.document->tables[0], 2);
        CAPTURE(seed, json);
        const auto value = value_of(tree, json);
        REQUIRE(json_of(value) == json);

        const auto* bytes = reinterpret_cast<const std::uint8_t*>(value.bytes.data());
        flatbuffers::Verifier verifier(bytes, value.bytes.size());
        REQUIRE(rich::world::VerifyTreeBuffer(verifier));

        const bool parsed = flatc.ParseJson(json.c_str());
        CAPTURE(flatc.error_);
        REQUIRE(parsed);
        const std::span theirs(flatc.builder_.GetBufferPointer(), flatc.builder_.GetSize());
        std::vector<std::byte> canonical;
        append_canonical(*tree.document, std::as_bytes(theirs), {}, canonical).value();
        REQUIRE(json_of({&tree, canonical}) == json);
        REQUIRE(canonical == value.bytes);

        const auto for_flatc = flatc_json(*tree.document, value.bytes).value();
        CAPTURE(for_flatc);
        REQUIRE(flatc.ParseJson(for_flatc.c_str()));
        const std::span again(flatc.builder_.GetBufferPointer(), flatc.builder_.GetSize());
        canonical.clear();
        append_canonical(*tree.document, std::as_bytes(again), {}, canonical).value();
        REQUIRE(canonical == value.bytes);
    }
}

TEST_CASE("generated code reads what JSON gives and defaults are written out") {
    const auto world = rich_world();
    const Component& tree = *world.find("Tree").value();
    const auto value = value_of(tree, R"({"Thing":{"y":"2"},"NAME":"oak","thing_TYPE":"spot",
        "things":["w",null],"things_type":[8,"NONE"],"maybe":0,"item":null,"inner":{"weight":2}})");
    const auto& read = *rich::world::GetTree(value.bytes.data());
    CHECK(read.name()->str() == "oak");
    CHECK(read.thing_as_Spot()->y() == 2);
    CHECK(read.things()->GetAs<flatbuffers::String>(0)->str() == "w");
    CHECK(read.maybe().has_value());
    CHECK(read.inner_nested_root()->weight() == 2);
    CHECK(json_of(value) ==
          R"({"level":3,"ratio":0.1,"big":"18446744073709551615","on":true,"colour":"Blue",)"
          R"("mode":"Read Top","maybe":0.0,"name":"oak","thing_type":"Spot",)"
          R"("thing":{"x":0.0,"y":2},"things_type":["Word","NONE"],"things":["w",null],)"
          R"("inner":{"weight":2.0}})");
    CHECK(json_of({world.find("Leaf").value()}) == R"({"weight":"-Infinity"})");
}

TEST_CASE("a document whose offsets lead outside it is written as null") {
    const auto world = rich_world();
    auto value = value_of(*world.find("Tree").value(), R"({"name":"oak"})");
    value.bytes[3] = std::byte{0x7F};
    CHECK(json_of(value) == "null");
}

TEST_CASE("a fault in a document is refused with its line and path") {
    const auto world = rich_world();
    const std::vector<std::pair<std::string, std::string>> cases{
        {R"("children":[{}])", ".children[0].name: the field is required"},
        {R"("old":1)", ".old: the field is deprecated"},
        {R"("on":true,"ON":true)", ".ON: the field is given twice"},
        {R"("level":null)", ".level: expected a number, not null"},
        {R"("longs":[1,1.5])", ".longs[1]: expected a whole number, not 1.5"},
        {R"("words":"a")", R"(.words: expected an array, not "a")"},
        {R"("words":[null])", ".words[0]: expected a string, not null"},
        {R"("inner":[1])", ".inner: expected an object (fields: weight, wide), not an array"},
        {R"("level_type":1)", R"( has no field "level_type")"},
        {R"("thing":"a")", R"(.thing: a union needs "thing_type" beside it)"},
        {R"("thing_type":"Word")", R"(.thing: its type is "Word", so it needs one)"},
        {R"("thing_type":0,"thing":"a")", ".thing: its type is 0, so it has no value"},
        {R"("thing_type":"Wrod","thing":"a")", R"(.thing_type: rich.world.Thing has no member)"},
        {R"("things_type":["Word"],"things":[])", R"(.things: it and "things_type" must be)"},
    };
    for (const auto& [members, refusal] : cases) {
        CHECK_THAT(reread(*world.find("Tree").value(), "{\"name\":\"\",\n" + members + "}"),
                   contains("2: rich.world.Tree" + refusal));
    }
}

TEST_CASE("handles in documents pass through the resolver and the filter") {
    const auto world = rich_world();
    const Component& links = *world.find("Links").value();
    const auto tape = parse_json(R"({"owner":null,"others":["far","2v1"],"next":{"owner":"x"}})");
    ValueReader reader([](const EntityReference& reference) {
        const auto size = static_cast<std::uint32_t>(reference.name.size());
        return size == 0 ? reference.handle : pending_entity(size * 1'000'000'000);
    });
    OwnedValue value{&links};
    reader.read(tape.value().root(), value).value();
    CHECK(json_of(value, [](Entity entity) { return entity != pending_entity(1'000'000'000); }) ==
          R"({"owner":null,"others":[")" + to_string(pending_entity(3'000'000'000)) +
              R"(","2v1"],"next":{"owner":null}})");
    CHECK(reread(links, "{}") == "{}");
}

TEST_CASE("the deepest document reads back and a deeper one is refused") {
    const auto world = rich_world();
    const auto nested = [](std::size_t depth) {
        std::string json = R"({"name":""})";
        for (; depth > 1; --depth) {
            json = fmt::format(R"({{"name":"","children":[{}]}})", json);
        }
        return json;
    };
    const Component& tree = *world.find("Tree").value();
    const auto deepest = value_of(tree, nested(max_document_depth));
    CHECK(value_of(tree, json_of(deepest)).bytes == deepest.bytes);
    CHECK_THAT(reread(tree, nested(max_document_depth + 1)), contains("limit of 64"));
}

}  // namespace ecsd::test::document_json_test
