#include "schema_file/schema_reader.hpp"

#include <string>
#include <vector>

#include <fmt/format.h>

#include <ecsd/document_type.hpp>

#include "client/cli/sample_files.hpp"
#include "schema/schema_file/schema_world.hpp"
#include "schema_file/schema_sources.hpp"
#include "support/catch.hpp"
#include "types/field.hpp"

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

TEST_CASE("a table's fields and attributes decide its kind") {
    const auto declarations = parse_schema("s.fbs", R"(include "ecsd.fbs"; namespace g;
        table Text (sparse, was: "Old") { s: string (required, was: "t"); }
        table Ring (collection: "Fixed_RING", capacity: 32, was: "h.Old") { v: [Later]; }
        table Named { s: string = "a;\u00eb"; }
        table Retired { s: string (deprecated); }
        union Either { Later }
        table Listed { v: [int] = [ ] (id: 2); e: Either (id: 1); }
        enum Side : byte { Left, Right }
        struct Later { v: [byte:2] (init: "[1,2]"); side: Side (init: "Right", was: "hand"); })");
    const auto at = [&](std::size_t index) { return declarations.value().at(index).component; };
    const auto bytes = [](const char* text) {
        const auto view = std::as_bytes(std::span(std::string_view(text)));
        return std::vector(view.begin(), view.end());
    };
    CHECK((at(0).kind == ComponentKind::text && at(0).sparse));
    CHECK(Texts{at(0).was, at(0).element.was, at(1).was} == Texts{"g.Old", "t", "h.Old"});
    CHECK((at(1).is(CollectionKind::fixed_ring) && at(1).capacity == 32));
    CHECK(at(2).document->tables[0].fields[0].default_value == bytes("a;ë"));
    CHECK(at(3).kind == ComponentKind::document);
    const auto listed = at(4).document->tables[0].fields;
    CHECK((listed.size() == 2 && listed[0].id == 1 && listed[1].id == 2 && listed[1].vector));
    const auto later = at(5).layout->fields;
    CHECK(
        (later[0].init == bytes("\1\2") && later[1].init == bytes("\1") && later[1].was == "hand"));
}

TEST_CASE("a root type has its file's identifier even when that file is included") {
    const auto world = rich_world();
    CHECK(world.find("Tree").value()->document->identifier == "TREE");
    CHECK(world.find("Item").value()->document->identifier == "ITEM");
    CHECK(world.find("Leaf").value()->document->identifier.empty());
}

TEST_CASE("what cannot be stored is refused by name with its file and line") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"table T (sparse: 0) {}", "3: g.T: write (sparse) with no value"},
        {"table T (sparse, template) {}", "3: g.T: (sparse) belongs on a component"},
        {"table T (capacity: 3) { v: [int]; }", "3: g.T: (capacity) belongs on"},
        {"table T (extends: 'U') {}", "3: g.T: (extends) belongs on"},
        {"table T (collection: 'list') {\n v: [int] (init: '1'); }", "4: g.T.v: (init) belongs on"},
        {"table T {\n v: [string] (init: '[]'); }", "4: g.T.v: in (init): only a string"},
        {"enum E : int (sparse) { A }", "3: g.E: (sparse) belongs on"},
        {"attribute 'ecsd_later'; table T {\n v: int (ecsd_later); }", "4: g.T.v: this release"},
        {"namespace ecsd; table Parent {}", "3: ecsd.Parent is in a namespace that is kept"},
        {"table T (collection) { v: [int]; }", "3: g.T: (collection) needs a value"},
        {"table T (collection: 'lsit') { v: [int]; }", "3: g.T: (collection) takes one of queue"},
        {"table T (collection: 'list') { v: [string]; }", "3: g.T: a collection has exactly one"},
        {"table T (collection: 'list') { v: [int]; n: int; }", "3: g.T: a collection has exactly"},
        {"table T (collection: 'list', capacity: 0) { v: [int]; }", "3: g.T: (capacity) takes"},
        {"table T (collection: 'fixed_list', capacity: '1.5') { v: [int]; }",
         "3: g.T: (capacity) t"},
        {"table T (collection: 'fixed_list') { v: [int]; }", "3: the fixed_list g.T needs a capa"},
        {"struct S {\n v: byte (init: 300); }", "4: g.S.v: in (init): g.S.v: 300 is out of range"},
        {"table T {\n s: string = '\\q'; }", "4: g.T.s: its default is not"},
        {"table T {\n v: Missing; }\n\n", "4: type referenced but not defined"},
        {"struct Loop { x: int; next: Loop; }", "3: "},
    };
    for (const auto& [text, reason] : cases) {
        CHECK_THAT(refusal("include \"ecsd.fbs\";\nnamespace g;\n" + text),
                   contains("s.fbs:" + reason));
    }
    CHECK_THAT(refusal("struct Big { v: [double:9000]; }"), contains("limit of 64 KiB"));
    CHECK_THAT(refusal("namespace ecsd_types; struct Handle { id: ulong; }"), contains("differs"));
    CHECK(refusal("attribute 'capacity'; table T { v: [int] (capacity: 3); }") == "accepted");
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
