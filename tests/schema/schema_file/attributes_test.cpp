#include "types/attributes.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/protocol_limits.hpp"
#include "migration/kept_attributes.hpp"
#include "migration/migration_plan.hpp"
#include "schema/schema_file/schema_world.hpp"
#include "schema_file/schema_printer.hpp"
#include "support/catch.hpp"
#include "types/description.hpp"
#include "types/description_codec.hpp"

namespace ecsd::test::attributes_test {

std::vector<Component> components_of(const std::string& text) {
    const auto declarations = cli::parse_schema("s.fbs", "include \"ecsd.fbs\"; " + text).value();
    std::vector<Component> components;
    components.reserve(declarations.size());
    for (const auto& declaration : declarations) {
        components.push_back(declaration.component);
    }
    return components;
}

Catalog world_with(const std::vector<Component>& components) {
    Catalog world;
    for (const auto& component : components) {
        world.define(component).value();
    }
    return world;
}

Component with_field_attribute(const Component& component, const std::string& name,
                               const std::string& value) {
    return with_edited_fields(component, [&](std::string_view /*owner*/, Field& field) {
        return field.name == "x" && field.attributes.try_emplace(name, value).second;
    });
}

Component plain_spot() {
    return components_of("struct Spot { x: int (key); z: int; }").front();
}

/// As a later release would describe it.
Component later_spot() {
    auto spot = with_field_attribute(plain_spot(), "ecsd_of_field", "");
    spot.attributes["ecsd_of_struct"] = "x,z";
    spot.known_attributes = {"key", "ecsd_of_field", "ecsd_of_struct"};
    return spot;
}

Result<Component> sent(const Component& component, UnknownAttributes unknown) {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(encode_description(builder, component));
    CHECK(builder.GetSize() <= description_bytes(component));
    return decode_description(*flatbuffers::GetRoot<wire::Component>(builder.GetBufferPointer()),
                              unknown);
}

std::string refusal_of(const Component& component, UnknownAttributes unknown) {
    const auto received = sent(component, unknown);
    return received ? "accepted" : received.error().message;
}

TEST_CASE("a schema that includes ecsd.fbs can name every attribute of the table") {
    for (const auto& rule : attribute_rules()) {
        const auto declarations = cli::parse_schema(
            "s.fbs", fmt::format(R"(include "ecsd.fbs"; table T ({}) {{}})", rule.name));
        CHECK_THAT(declarations ? "" : declarations.error().message, !contains("must be declared"));
    }
}

TEST_CASE("a client keeps and shows an attribute of a later release and a server refuses it") {
    const auto received = sent(later_spot(), UnknownAttributes::kept).value();
    CHECK_FALSE(difference(later_spot(), received));
    CHECK(received.known_attributes == later_spot().known_attributes);
    const auto world = world_with({received});
    CHECK_THAT(cli::print_schema(world, world.all()).text,
               contains(R"(struct Spot (ecsd_of_struct: "x,z") {)") &&
                   contains("x: int (key, ecsd_of_field);"));

    CHECK_THAT(refusal_of(later_spot(), UnknownAttributes::refused), contains("does not know"));
}

TEST_CASE("an attribute that is not well formed is refused") {
    const auto refusal = [](const std::string& name, const std::string& value) {
        return refusal_of(with_field_attribute(plain_spot(), name, value), UnknownAttributes::kept);
    };
    CHECK_THAT(refusal("mine", ""), contains("Spot.x: (mine) is not among"));
    CHECK_THAT(refusal("sparse", ""), contains("(sparse) is not among"));
    CHECK_THAT(refusal("ecsd_a b", ""), contains("not a name"));
    CHECK_THAT(refusal("hash", "md5"), contains("unknown hash function"));
    CHECK_THAT(refusal("hash", "fnv1_64"), contains(R"(must be written (hash: "fnv1_32"))"));
    for (const std::string value : {"a\"b", "a\\", "\x1b[2J", "\xff"}) {
        CHECK_THAT(refusal("ecsd_later", value), contains("printable ASCII"));
    }
    CHECK_THAT(refusal("ecsd_later", std::string(max_identifier_bytes + 1, 'a')),
               contains("at most 255"));

    auto crowded = plain_spot();
    for (std::size_t i = 0; i <= max_attributes; ++i) {
        crowded.attributes[fmt::format("ecsd_{}", i)] = "";
    }
    CHECK_THAT(refusal_of(crowded, UnknownAttributes::kept), contains("more than 32 attributes"));
}

TEST_CASE("adding or dropping one of ecsd's attributes takes a migration that disturbs no client") {
    const bool adds = GENERATE(false, true);
    const auto world = world_with({adds ? plain_spot() : later_spot()});
    std::vector given{adds ? later_spot() : plain_spot()};
    given[0].known_attributes = later_spot().known_attributes;
    keep_attributes(world, given).value();

    const auto plan = MigrationPlan::make(world, given, {}).value();
    REQUIRE(plan.steps.size() == 1);
    CHECK_FALSE(plan.steps[0].disturbs());
    using Texts = std::vector<std::string>;
    CHECK(plan.steps[0].conversion->changes() ==
          (adds ? Texts{R"(put (ecsd_of_struct: "x,z") on it)", "put (ecsd_of_field) on x"}
                : Texts{R"(take (ecsd_of_struct: "x,z") off it)", "take (ecsd_of_field) off x"}));
    CHECK_FALSE(plan.check_undisturbing());
}

TEST_CASE("a client drops only the attributes that it knows") {
    const auto world = world_with({later_spot()});
    const auto rehearsed = [&](const std::string& text, cli::MayConvert may_convert) {
        const auto declarations = cli::parse_schema("s.fbs", "include \"ecsd.fbs\"; " + text);
        return cli::rehearse(world, declarations.value(), may_convert).value().components.at(0);
    };
    CHECK_FALSE(difference(
        later_spot(), rehearsed("struct Spot { x: int (key); z: int; }", cli::MayConvert::no)));

    const auto renamed = rehearsed(R"(struct Place (was: "Spot") { e: long (was: "x"); z: int; })",
                                   cli::MayConvert::yes);
    CHECK(renamed.attributes == later_spot().attributes);
    CHECK(attribute_list(renamed.layout->fields[0].attributes) == " (ecsd_of_field)");
}

TEST_CASE("a hash function follows the width of its field") {
    const auto world = world_with(components_of(R"(enum E : int { A }
        struct Own { n: int (hash: "fnv1_32"); e: E; }
        struct Follower { e: E (hash: "fnv1a_32"); })"));
    auto given = components_of("enum E : long { A } struct Own { n: long; e: E; }");
    given[0].known_attributes.clear();
    keep_attributes(world, given).value();

    const auto plan = MigrationPlan::make(world, given, {}).value();
    REQUIRE(plan.steps.size() == 2);
    CHECK(plan.steps[0].to->layout->fields[0].attributes.at("hash") == "fnv1_64");
    CHECK(plan.steps[1].to->layout->fields[0].attributes.at("hash") == "fnv1a_64");
}

}  // namespace ecsd::test::attributes_test
