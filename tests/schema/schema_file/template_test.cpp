#include <string>
#include <vector>

#include <fmt/format.h>

#include "client/cli/sample_files.hpp"
#include "json/value_writer.hpp"
#include "schema/schema_file/schema_world.hpp"
#include "support/catch.hpp"
#include "values/template_values.hpp"

namespace ecsd::test::template_test {

Result<std::vector<cli::Declaration>> parse(const std::string& templates) {
    return cli::parse_schema("s.fbs", R"(include "ecsd.fbs"; namespace g; )"
                                      "struct Health { hp: int; max: int; } table Tag {}\n" +
                                          templates);
}

std::string spawned(const Catalog& world, const char* name) {
    std::string text;
    for (const auto& value : template_values(world, *world.find(name).value()).value()) {
        write_json(text += value.component->short_name, value);
    }
    return text;
}

/// A letter for each template's outcome, or the refusal.
std::string outcomes(const Catalog& world, const std::string& templates) {
    const auto declarations = parse(templates);
    const auto rehearsal =
        declarations ? cli::rehearse(world, *declarations) : declarations.error();
    if (!rehearsal) {
        return rehearsal.error().message;
    }
    std::string letters;
    for (const auto& [component, outcome] : rehearsal->steps) {
        letters += component->recipe ? std::string(1, "uar"[static_cast<int>(outcome)]) : "";
    }
    return letters;
}

TEST_CASE("the trails sample defines as it is") {
    const auto world = world_of(cli::read_schema(ECSD_SAMPLES_DIR "/trails.fbs"));
    CHECK(world.find("Label").value()->kind == ComponentKind::text);
    CHECK(world.find("Quest").value()->kind == ComponentKind::document);
    CHECK(world.find("TrailFixedRing").value()->is(CollectionKind::fixed_ring));
    CHECK(world.find("TrailArrayRing").value()->capacity == 64);
    CHECK_THAT(spawned(world, "QueueCharacter"),
               contains(R"(Prefab{"id":7}TrailQueue{"points":[]}Wanderer{})"));
}

TEST_CASE("a template overrides only the fields that its init names") {
    const auto world = world_of(parse(R"(
        namespace g.inner;
        table Boss (template, extends: " Unit,g.Named ") { health: Health (init: '{"HP":50}'); }
        table Unit (template) { health: Health (init: '{"hp":1,"max":99}'); old: Tag (deprecated); }
        namespace g;
        table Unit (template) { tag: Tag; }
        table Named (template) { label: Label (init: "no name"); }
        table Label { text: string; })"));
    CHECK(spawned(world, "Boss") == R"(Health{"hp":50,"max":99}Label{"text":"no name"})");
}

TEST_CASE("a template that cannot work is refused with its file and line") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"table A (template) {\n v: int; }", "s.fbs:3: g.A.v: the type of a template's field"},
        {"table A (template) {\n v: [Tag]; }", "s.fbs:3: g.A.v: the type of a template's field"},
        {"table A (template) {\n v: A; }", "s.fbs:3: g.A.v: g.A is a template"},
        {"table A (template) {} table D {\n v: [A]; }", "s.fbs:3: g.D.v: g.A is a template"},
        {"table A (template) {}\nunion U { A } table D { u: U; }", "s.fbs:3: g.U: g.A is a templ"},
        {"table A (template) { a: Tag;\n b: Tag; }", "s.fbs:3: g.A.b: g.Tag is already there"},
        {"table A (template) {\n h: Health (init: '{hp:1}'); }",
         "3: g.A.h: in (init): invalid JSON"},
        {"table A (template) {\n h: Health (init: '{\"hp\":0.5}'); }",
         "3: g.A.h: in (init): g.Health.hp"},
        {"table A (template, extends: 'Tag') {}", "s.fbs:2: g.A: it extends g.Tag, which is not a"},
        {"table Base (template) {} table A (template, extends: 'Bsae') {}", R"(mean "Base"?)"},
        {"table A (template, extends: 'B') {}\ntable B (template, extends: 'A') {}",
         "s.fbs:2: templates form a circle"},
        {R"(table A (template) { h: Health (init: '{"hp":1}'); }
            table B (template) { h: Health (init: '{"hp":2}'); }
            table C (template, extends: "A, B") {})",
         "s.fbs:4: g.C gets different values"},
    };
    for (const auto& [templates, refusal] : cases) {
        CHECK_THAT(outcomes({}, templates), contains(refusal));
    }
}

TEST_CASE("a changed template is replaced unless that breaks another") {
    const std::string a = R"(table A (template) { h: Health (init: '{"hp":1}'); })";
    const auto world =
        world_of(parse(a + R"(table B (template) {} table C (template, extends: "A, B") {})"));
    CHECK(outcomes(world, a + "table B (template) { t: Tag; } table D (template) {}") == "ura");
    CHECK_THAT(outcomes(world, R"(table B (template) { h: Health (init: '{"hp":2}'); })"),
               contains("s.fbs:2: g.C gets different values"));
    CHECK_THAT(outcomes(world, "table B {}"), contains("s.fbs:2: g.B is already defined"));
}

}  // namespace ecsd::test::template_test
