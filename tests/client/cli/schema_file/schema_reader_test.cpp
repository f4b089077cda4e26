#include "schema_reader.hpp"

#include <string>
#include <vector>

#include <fmt/format.h>

#include "catch.hpp"
#include "field.hpp"
#include "sample_files.hpp"
#include "schema_sources.hpp"

namespace ecsd::test::schema_reader_test {

using cli::parse_schema;
using cli::read_schema;
using Texts = std::vector<std::string>;

/// Each component as `name[ sparse] size: field type@offset ...`.
Texts outline(const Result<std::vector<cli::Declaration>>& declarations) {
    Texts lines;
    for (const auto& [component, place] : declarations.value()) {
        auto line = fmt::format("{}{} {}:", component.name, component.sparse ? " sparse" : "",
                                component.size());
        for (const auto& field :
             component.layout ? component.layout->fields : std::vector<Field>{}) {
            line += fmt::format(" {} {}@{}", field.name, type_name(field), field.offset);
        }
        lines.push_back(line);
    }
    return lines;
}

std::string refusal(const std::string& text) {
    const auto declarations = parse_schema("s.fbs", text);
    return declarations ? "accepted" : declarations.error().message;
}

TEST_CASE("the sample schema gives its components in the order of declaration") {
    const auto lines = outline(parse_schema("game.fbs", read_sample("game.fbs")));
    REQUIRE(lines.size() == 13);
    CHECK(lines[0] == "game.Position 12: x float@0 y float@4 z float@8");
    CHECK(lines[3] == "game.Allegiance 2: faction game.Faction@0 hostile bool@1");
    CHECK(lines[4] == "game.Bounds 24: min game.Position@0 max game.Position@12");
    CHECK(lines[5] == "game.Resistances 4: percent [ubyte:4]@0");
    CHECK(lines[6] == "game.Account 24: level ubyte@0 id ulong@8 balance double@16");
    CHECK(lines[7] == "game.Target 8: entity ecsd_types.Handle@0");
    CHECK(lines[8] == "game.Burning sparse 4: damage_per_second float@0");
    CHECK(lines[9] == "game.Player 0:");
    CHECK(lines[12] == "game.Selected sparse 0:");
}

TEST_CASE("a schema saved on Windows means the same") {
    const TemporaryDirectory folder;
    const auto text = read_sample("game.fbs");
    folder.write("game.fbs", as_saved_on_windows(text));
    const auto outer = folder.write("outer.fbs", as_saved_on_windows("include \"game.fbs\";\n"));
    CHECK(outline(read_schema(outer)) == outline(parse_schema("game.fbs", text)));
}

TEST_CASE("all that flatc allows around components is accepted") {
    const auto declarations = parse_schema("s.fbs", R"(
        attribute "editor";
        namespace a . b;
        union Either { Later, Wide }  // table Later {}
        enum Mode : ulong (bit_flags) { Read, Top = 63 }
        struct Wide (force_align: 16, editor: "table Later {") { mode: Mode; table: bool; }
        /* struct Later */ table Later {}
        rpc_service Calls { Call(Later): Later; }
        root_type Later;
        file_identifier "TEST";)");
    CHECK(outline(declarations) ==
          Texts{"a.b.Wide 16: mode a.b.Mode@0 table bool@8", "a.b.Later 0:"});
    CHECK(declarations->back().place == "s.fbs:7");
    CHECK(*declarations->front().component.layout->fields[0].enumeration ==
          EnumType{"a.b.Mode", FieldType::uint64, true, {{"Read", 1}, {"Top", INT64_MIN}}});
}

TEST_CASE("includes are found beside the file and in include folders and count once") {
    const TemporaryDirectory folder;
    folder.write("lib/base.fbs", "include \"ecsd.fbs\"; struct Base { h: ecsd_types.Handle; }");
    folder.write("near.fbs", "include \"base.fbs\"; table Near {}");
    const auto top = folder.write(
        "top.fbs", "include \"near.fbs\";\ninclude \"base.fbs\";\nstruct Top { b: Base; }");

    CHECK(outline(read_schema(top, Texts{folder.path() / "lib"})) ==
          Texts{"Base 8: h ecsd_types.Handle@0", "Near 0:", "Top 8: b Base@0"});
    CHECK_THAT(read_schema(top).error().message, contains("near.fbs:1: unable to"));
}

TEST_CASE("what cannot be stored is refused by name with its file and line") {
    const std::string start = "include \"ecsd.fbs\";\nnamespace g;\n";
    CHECK_THAT(refusal(start + "table Label { text: string; }"),
               contains("s.fbs:3: g.Label is a table with fields"));
    CHECK_THAT(refusal(start + "\ntable Bag (collection: \"list\") { items: [uint]; }"),
               contains("s.fbs:4: g.Bag is a collection"));
    CHECK_THAT(refusal(start + "table Kind (template) {}"),
               contains("s.fbs:3: g.Kind is a template"));
    CHECK_THAT(refusal(start + "table T (sparse: 0) {}"), contains("(sparse) with no value"));
    CHECK_THAT(refusal(start + "struct Big { v: [double:9000]; }"), contains("limit of 64 KiB"));
    CHECK_THAT(refusal("struct Loop { x: int; next: Loop; }"), contains("s.fbs:1: "));
    CHECK_THAT(refusal("namespace ecsd_types; struct Handle { id: ulong; }"), contains("differs"));
}

TEST_CASE("a syntax error has its file and line") {
    CHECK_THAT(refusal("struct A { x: int; }\nstruct B { x int; }"),
               contains("s.fbs:2: expecting"));
    CHECK_THAT(refusal("table T (sparse) {}"), contains(R"(include "ecsd.fbs";)"));
}

TEST_CASE("a file that cannot be read whole is refused with the reason") {
    const TemporaryDirectory folder;
    const auto wide = folder.write("wide.fbs", std::string("table A {}\0table B {}", 21));
    const auto outer = folder.write("outer.fbs", "include \"wide.fbs\";");
    const auto huge = folder.write("huge.fbs", std::string(cli::max_schema_file_bytes + 1, ' '));

    CHECK_THAT(read_schema(wide).error().message, contains("UTF-8"));
    CHECK_THAT(read_schema(outer).error().message, contains("wide.fbs: the file holds zero bytes"));
    CHECK_THAT(read_schema(huge).error().message, contains("limit of 16 MiB"));
    CHECK_THAT(read_schema(folder.path() / "none.fbs").error().message, contains("No such file"));
    CHECK_THAT(read_schema(folder.path() / ".").error().message, contains("Is a directory"));
}

TEST_CASE("includes are accepted up to their limit and no further") {
    const TemporaryDirectory folder;
    folder.write("0.fbs", "table T0 {}");
    for (std::size_t i = 1; i <= cli::max_schema_includes + 1; ++i) {
        folder.write(fmt::format("{}.fbs", i),
                     fmt::format("include \"{}.fbs\"; table T{} {{}}", i - 1, i));
    }
    CHECK(read_schema(folder.path() / "256.fbs").value().size() == 257);
    CHECK_THAT(read_schema(folder.path() / "257.fbs").error().message, contains("at most 256"));
}

}  // namespace ecsd::test::schema_reader_test
