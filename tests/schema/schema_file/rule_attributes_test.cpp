#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "migration/kept_attributes.hpp"
#include "schema/schema_file/schema_world.hpp"
#include "schema_file/schema_printer.hpp"
#include "support/catch.hpp"
#include "types/description.hpp"
#include "types/rules.hpp"

namespace ecsd::test::rule_attributes_test {

using Cases = std::vector<std::pair<std::string, std::string>>;

Result<std::vector<cli::Declaration>> parsed(const std::string& text) {
    return cli::parse_schema("s.fbs", "include \"ecsd.fbs\";\n" + text);
}

void check_refusals(const Cases& cases) {
    for (const auto& [text, complaint] : cases) {
        const auto declarations = parsed(text);
        const auto rehearsal =
            declarations ? cli::rehearse({}, *declarations) : declarations.error();
        CAPTURE(text);
        CHECK_THAT(rehearsal ? "accepted" : rehearsal.error().message,
                   contains("s.fbs:2: ") && contains(complaint));
    }
}

constexpr const char* every_rule = R"(
    struct Link { pad: int; to: ecsd_types.Handle (ecsd_relation: " Clear", ecsd_unique); }
    struct Spot (ecsd_spatial: "Z, x") { x: float (ecsd_min: "-0.5"); z: ubyte (ecsd_max: 9, ecsd_index); }
    struct Both (ecsd_spatial: "spot.x,spot.z") { spot: Spot; link: Link; }
    struct Holder { spot: Spot; }
    table Email { text: string (ecsd_unique, ecsd_index); }
    table Pals (collection: "list") { all: [ecsd_types.Handle] (ecsd_relation: "remove"); })";

TEST_CASE("a rule is refused where it means nothing") {
    check_refusals({
        {R"(struct A { x: int (ecsd_relation: "clear"); })", "A.x: (ecsd_relation) belongs on"},
        {R"(struct A { x: [ecsd_types.Handle:2] (ecsd_relation: "clear"); })", "belongs on"},
        {R"(table A { x: ecsd_types.Handle (ecsd_relation: "clear"); })", "belongs on"},
        {"struct A { x: float (ecsd_unique); }", "(ecsd_unique) belongs on"},
        {"struct A (ecsd_unique) { x: int; }", "(ecsd_unique) belongs on"},
        {"struct A { x: bool (ecsd_index); }", "(ecsd_index) belongs on"},
        {"struct A { x: [int:2] (ecsd_index); }", "(ecsd_index) belongs on"},
        {R"(enum E : int { P } struct A { x: E (ecsd_min: "0"); })", "(ecsd_min) belongs on"},
        {R"(table A { x: int (ecsd_max: "0"); })", "(ecsd_max) belongs on"},
        {R"(table A (collection: "list") { x: [int] (ecsd_min: "0"); })", "belongs on"},
        {R"(table A (ecsd_spatial: "x,y") { x: int; y: int; })", "belongs on a struct"},
    });
}

TEST_CASE("a rule with a bad value is refused") {
    check_refusals({
        {R"(struct A { x: ecsd_types.Handle (ecsd_relation: "boom"); })", "is not a policy"},
        {"struct A { x: ecsd_types.Handle (ecsd_relation); }", "needs a value"},
        {R"(struct A { x: int (ecsd_unique: "false"); })", "with no value"},
        {"struct A { x: int (ecsd_min); }", "needs a value"},
        {R"(struct A { x: ubyte (ecsd_min: "-1"); })", "not a number of the type ubyte"},
        {R"(struct A { x: ubyte (ecsd_max: "256"); })", "not a number of the type ubyte"},
        {R"(struct A { x: int (ecsd_max: "1.5"); })", "not a number of the type int"},
        {R"(struct A { x: float (ecsd_max: "nan"); })", "not a number of the type float"},
        {R"(struct A { x: int (ecsd_min: "2", ecsd_max: "1"); })", "(ecsd_min) above its"},
        {R"(struct A (ecsd_spatial: "x") { x: int; })", "two or three"},
        {R"(struct A (ecsd_spatial: "a,b,c,d") { a: int; b: int; c: int; d: int; })",
         "two or three"},
        {R"(struct A (ecsd_spatial: "x,q") { x: int; })", R"(no field "q")"},
        {R"(struct A (ecsd_spatial: "x,X") { x: int; })", "named twice"},
        {R"(struct A (ecsd_spatial: "x,y") { x: int; y: bool; })", "not one number"},
    });
}

TEST_CASE("a rule is refused within an array or a collection or a document") {
    const std::string key = "struct K { x: int (ecsd_unique); } struct W { k: K; } ";
    check_refusals({
        {key + "struct A { w: [W:2]; }", "A.w.k.x has (ecsd_unique)"},
        {key + R"(table A (collection: "list") { w: [W]; })", "cannot keep in the collection A"},
        {key + "table A { w: W; }", "cannot keep in the document A"},
        {"table A { s: string (ecsd_index); n: int; }", "cannot keep in the document A"},
        {R"(table A { h: [ecsd_types.Handle] (ecsd_relation: "clear"); })", "(ecsd_relation)"},
    });
}

TEST_CASE("a field's rule follows its struct into other structs and a spatial index does not") {
    const auto world = world_of(parsed(every_rule));
    const Rules& both = world.rules(world.try_find("Both")->id);
    std::vector<std::string> found;
    found.reserve(both.fields.size());
    for (const Rule& rule : both.fields) {
        found.push_back(fmt::format("{}@{}", rule.path, rule.field.offset));
    }
    REQUIRE(found == std::vector<std::string>{"Both.spot.x@0", "Both.spot.z@4", "Both.link.to@12"});
    CHECK((both.fields[0].min == -0.5L && both.fields[1].max == 9 && both.fields[1].is_ordered));
    CHECK((both.fields[2].policy == Policy::clear && both.fields[2].is_unique));
    CHECK(both.axes.size() == 2);
    CHECK(world.rules(world.try_find("Holder")->id).axes.empty());
}

TEST_CASE("a bound of zero needs no quotes") {
    const auto world = world_of(parsed("struct A { x: int (ecsd_min: 0); y: int (ecsd_max: 0); }"));
    const auto& rules = world.rules(world.try_find("A")->id).fields;
    REQUIRE(rules.size() == 2);
    CHECK((rules[0].min == 0 && !rules[0].max && rules[1].max == 0 && !rules[1].min));
}

TEST_CASE("a printed schema has the same rules") {
    const auto world = world_of(parsed(every_rule));
    const auto text = cli::print_schema(world, world.all()).text;
    CHECK_THAT(text, contains(R"((ecsd_relation: "clear", ecsd_unique))") &&
                         contains(R"((ecsd_spatial: "x,z"))"));
    const auto again = world_of(cli::parse_schema("again.fbs", text));
    for (const Component* component : world.all()) {
        CHECK_FALSE(difference(*component, *again.try_find(component->name)));
    }
}

TEST_CASE("only a client that knows the rules can drop them") {
    const auto world = world_of(parsed(every_rule));
    const auto plain = parsed(R"(
        struct Link { pad: int; to: ecsd_types.Handle; }
        struct Spot { x: float; z: ubyte; }
        struct Both { spot: Spot; link: Link; }
        table Email { text: string; }
        table Pals (collection: "list") { all: [ecsd_types.Handle]; })")
                           .value();
    const bool knows = GENERATE(false, true);
    std::vector<Component> given;
    for (const auto& declaration : plain) {
        given.push_back(declaration.component);
        if (!knows) {
            given.back().known_attributes = {"key", "hash", "flexbuffer"};
        }
    }
    keep_attributes(world, given).value();
    for (const Component& component : given) {
        CAPTURE(component.name, knows);
        CHECK(difference(*world.try_find(component.name), component).has_value() == knows);
        CHECK(rules_of(component).value().empty() == knows);
    }
}

}  // namespace ecsd::test::rule_attributes_test
