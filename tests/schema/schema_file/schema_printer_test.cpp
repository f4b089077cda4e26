#include "schema_file/schema_printer.hpp"

#include <string>
#include <vector>

#include "schema/json/random_description.hpp"
#include "schema/schema_file/random_schema.hpp"
#include "schema/schema_file/schema_world.hpp"
#include "support/catch.hpp"
#include "support/daemon/process.hpp"
#include "types/description.hpp"

namespace ecsd::test::schema_printer_test {

Component holder(const std::string& name, const Component& held) {
    const Field field{.name = "v", .type = FieldType::structure, .structure = held.layout};
    return {name, ComponentKind::value, false, make_struct(name, {field})};
}

Component plain(const std::string& name, Field field = {"v", FieldType::int32}) {
    return {name, ComponentKind::value, false, make_struct(name, {std::move(field)})};
}

/// Prints a world, and defines the text in a fresh one.
struct Reprint {
    explicit Reprint(const std::vector<Component>& components) {
        std::vector<const Component*> defined;
        defined.reserve(components.size());
        for (const auto& component : components) {
            defined.push_back(world.define(component).value().component);
        }
        printed = cli::print_schema(world, defined);
        for (const auto& declaration : cli::parse_schema("s.fbs", printed.text).value()) {
            fresh.define(declaration.component).value();
        }
    }

    Catalog world;
    cli::PrintedSchema printed;
    Catalog fresh;
};

TEST_CASE("a printed schema defines the same components again") {
    const auto seed = GENERATE(range(0, 30));
    Random random(seed);
    RandomDescriptions descriptions(random);
    std::vector<Component> components(25);
    std::ranges::generate(components, [&] { return descriptions.component(); });

    Reprint reprint(components);
    CAPTURE(seed, reprint.printed.text);
    CHECK(reprint.printed.caveats.empty());
    REQUIRE(reprint.fresh.size() == components.size());
    for (const auto& component : components) {
        const auto again = reprint.fresh.define(component).value();
        CHECK_FALSE(again.added);
        CHECK(again.component->id == reprint.world.try_find(component.name)->id);
    }
}

TEST_CASE("a printed schema gives every kind again and flatc accepts it") {
    const auto seed = GENERATE(range(0, 24));
    const bool for_flatc = seed % 2 == 0;
    Random random(seed);
    const auto text = RandomSchema(random, !for_flatc).text();
    CAPTURE(seed, text);
    const auto world = seed == 0 ? rich_world() : world_of(cli::parse_schema("s.fbs", text));
    const auto printed = cli::print_schema(world, world.all());
    CAPTURE(printed.text, printed.caveats);
    CHECK(printed.caveats.empty());

    const auto fresh = world_of(cli::parse_schema("printed.fbs", printed.text));
    REQUIRE(fresh.size() == world.size());
    for (const auto* component : world.all()) {
        const Component& again = *fresh.find(component->name).value();
        REQUIRE(difference(*component, again).value_or("the same") == "the same");
        REQUIRE(again.short_name == component->short_name);
    }
    if (for_flatc) {
        const TemporaryDirectory folder;
        const auto flatc = run({ECSD_FLATC, "--cpp", "-I", BUILTIN_SCHEMA_DIR, "-o", folder.path(),
                                folder.write("printed.fbs", printed.text)});
        CAPTURE(flatc.out, flatc.err);
        CHECK(flatc.status == 0);
    }
}

TEST_CASE("a schema of one template has all that the template needs") {
    const auto world = world_of(cli::read_schema(ECSD_SAMPLES_DIR "/trails.fbs"));
    const auto printed = cli::print_schema(world, std::array{world.find("ListCharacter").value()});
    CHECK(world_of(cli::parse_schema("printed.fbs", printed.text)).size() == 8);
}

TEST_CASE("a short name stays with its owner when a held struct is printed early") {
    const auto late = plain("late.Point");
    const Reprint reprint({holder("Shape", late), plain("owner.Point"), late});
    CHECK(reprint.printed.caveats.empty());
    CHECK(reprint.fresh.find("Point").value()->name == "owner.Point");
}

TEST_CASE("what a schema cannot say is pointed out") {
    const auto caveats = [](const std::vector<Component>& components) {
        std::string text;
        for (const auto& caveat : Reprint(components).printed.caveats) {
            text += caveat;
        }
        return text;
    };
    CHECK_THAT(caveats({holder("Shape", plain("Point"))}), contains("Point is only held"));

    const auto side = std::make_shared<EnumType>(
        EnumType{"Side", FieldType::int8, false, {{"Left", -1}, {"Right", 1}}});
    const Field field{.name = "v", .type = FieldType::int8, .enumeration = side};
    CHECK_THAT(caveats({plain("Hand", field)}), contains("Side gains Unset = 0"));

    const auto outer = plain("Point");
    CHECK_THAT(caveats({outer, plain("g.Point"), holder("g.Shape", outer)}),
               contains("g.Shape changes"));

    const auto inner = plain("a.Point");
    CHECK_THAT(caveats({holder("b.Point", inner), inner}),
               contains("b.Point loses its short name"));
}

}  // namespace ecsd::test::schema_printer_test
