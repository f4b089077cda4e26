#include "types/catalog.hpp"

#include <new>

#include "base/protocol_limits.hpp"
#include "schema/refusals.hpp"
#include "spelling/component_path.hpp"
#include "support/allocations.hpp"
#include "support/model/model_components.hpp"
#include "types/field.hpp"

namespace ecsd::catalog_test {

using model::tag;
using model::value;
using test::check_refused;

Catalog sample_catalog() {
    Catalog catalog;
    for (const auto& component : model::sample_components()) {
        catalog.define(component).value();
    }
    return catalog;
}

std::string found(const Catalog& catalog, std::string_view name) {
    const auto* component = catalog.try_find(name);
    return component != nullptr ? component->name : "nothing";
}

TEST_CASE("a short name keeps its first meaning") {
    auto catalog = sample_catalog();
    CHECK(found(catalog, "Health") == "game.Health");
    CHECK(catalog.try_find("game.Health")->short_name == "Health");
    CHECK(catalog.try_find("other.Health")->short_name.empty());
    check_refused(catalog.define(tag("Health")), "the name Health already means game.Health");
}

TEST_CASE("defining the same thing again changes nothing") {
    auto catalog = sample_catalog();
    for (const auto& component : model::sample_components()) {
        const auto again = catalog.define(component).value();
        CHECK_FALSE(again.added);
        CHECK(again.component == catalog.try_find(component.name));
    }
    CHECK(catalog.size() == model::sample_components().size());
}

TEST_CASE("a changed definition is a conflict that says what changed") {
    using enum FieldType;
    auto catalog = sample_catalog();
    const auto conflicts = [&](const Component& component, const std::string& how) {
        check_refused(catalog.define(component), "definition_conflict");
        check_refused(catalog.define(component), how);
    };
    const auto holding = [](EnumType type) {
        const auto underlying = type.underlying;
        return value("New", {{.name = "a",
                              .type = underlying,
                              .enumeration = std::make_shared<const EnumType>(std::move(type))}});
    };

    conflicts(value("other.Health", {{"hp", int8}}), R"("hp: byte" stands where "hp: ubyte" was)");
    conflicts(value("other.Health", {{"hp", uint8}, {"max", uint8}}), R"("max: ubyte" is new)");
    conflicts(value("game.Health", {{"hp", int32}}), R"("max: ushort" is gone)");
    conflicts(value("other.Health", {{"hp", uint8}}, true), "it was not sparse");
    conflicts(tag("game.Selected"), "it was sparse");
    conflicts(tag("game.Health"), "it was not a tag");
    conflicts(tag("game.Point"), "it was not a tag");
    conflicts(value("game.Enemy", {{"a", int8}}), "it was not a struct");
    conflicts(value("game.Point", {{"x", float64}}), "game.Point is already defined");
    conflicts({"other.Health", ComponentKind::value, false,
               make_struct("other.Health", {{"hp", uint8}}, 8)},
              "its alignment is 8 and was 1");
    conflicts(holding({"game.Faction", int16, false, {{"Wild", -2}}}), R"("Town = 1" is gone)");
    conflicts(holding({"game.Faction", int8, false, {{"Wild", -2}}}), "is byte and was short");
    conflicts(holding({"game.Senses", uint8, false, {{"Sight", 1}}}), "bit_flags is gone");
    conflicts(holding({"game.Point", int8, false, {{"A", 0}}}), "it was not an enum");
    CHECK(catalog.size() == model::sample_components().size());
}

TEST_CASE("letter case matters only where it tells components apart") {
    auto catalog = sample_catalog();
    CHECK(found(catalog, "GAME.enemy") == "game.Enemy");
    CHECK(found(catalog, "enemy") == "game.Enemy");

    catalog.define(tag("x.ENEMY")).value();
    CHECK(found(catalog, "Enemy") == "game.Enemy");
    CHECK(found(catalog, "ENEMY") == "x.ENEMY");
    check_refused(catalog.find("enemy"), "could be game.Enemy or x.ENEMY");

    catalog.undo_define();
    CHECK(found(catalog, "ENEMY") == "game.Enemy");
}

TEST_CASE("an unknown component gets a suggestion") {
    check_refused(
        sample_catalog().find("Postion"),
        R"(unknown_component: there is no component "Postion". Did you mean "Position"?)");
    check_refused(Catalog{}.find("Position"), "this world has none defined");
}

TEST_CASE("undoing a definition frees its names and types without allocating") {
    Catalog catalog;
    for (const auto& component : model::sample_components()) {
        catalog.define(component).value();
    }
    const auto before = test::allocation_count();
    while (catalog.size() > 2) {
        catalog.undo_define();
    }
    const auto allocations = test::allocation_count() - before;

    CHECK(allocations == 0);
    CHECK(found(catalog, "Health") == "game.Health");
    CHECK(found(catalog, "bounds") == "nothing");
    CHECK(catalog.define(tag("game.Point")).value().component->id == ComponentId{2});
    CHECK(catalog.define(tag("x.Bounds")).value().component->short_name == "Bounds");
}

TEST_CASE("a definition that runs out of memory leaves no name behind") {
    const auto& bounds = model::sample_components().at(6);
    for (std::size_t allowed = 0;; ++allowed) {
        Catalog catalog;
        try {
            const test::FailingAllocation failing(allowed);
            catalog.define(bounds).value();
            break;
        } catch (const std::bad_alloc&) {
            REQUIRE(catalog.size() == 0);
        }
        REQUIRE(found(catalog, "bounds") == "nothing");
        REQUIRE(catalog.define(tag("game.Point")));
        REQUIRE(catalog.define(tag("game.Bounds")));
    }
}

TEST_CASE("a catalog refuses a component beyond its limit") {
    Catalog catalog;
    for (std::size_t i = 0; i < max_components; ++i) {
        catalog.define(tag("T" + std::to_string(i))).value();
    }
    check_refused(catalog.define(tag("OneMore")), "limit_exceeded");
    CHECK(catalog.define(tag("T0")));
}

TEST_CASE("text splits into the longest component name and a path") {
    auto catalog = sample_catalog();
    catalog.define(tag("game.Bounds.Min")).value();
    const auto split = [&](std::string_view text) {
        const auto parts = split_component_path(catalog, text).value();
        return parts.component->name + "|" + std::string(parts.path);
    };

    CHECK(split("Bounds") == "game.Bounds|");
    CHECK(split("bounds.min.x") == "game.Bounds|min.x");
    CHECK(split("game.Bounds.min.x") == "game.Bounds|min.x");
    CHECK(split("game.Bounds.Min") == "game.Bounds.Min|");
    CHECK(split("other.Health.hp") == "other.Health|hp");
    check_refused(split_component_path(catalog, "game.Helth.hp"), R"(Did you mean "game.Health"?)");
    for (const auto* text : {"Health.", "game.Health.", "health.hp.", "."}) {
        check_refused(split_component_path(catalog, text), "needs a name after its last dot");
    }
    check_refused(split_component_path(catalog, ""), "unknown_component");
}

TEST_CASE("every part of a value has a path") {
    for (const auto& component : model::sample_components()) {
        for (const auto& part : model::parts_of(component)) {
            const auto field = follow_path(component, part.name).value();
            CHECK(field.name == part.name);
            CHECK(field.offset == part.offset);
            CHECK(type_name(field) == type_name(part));
        }
    }
    const auto field = follow_path(model::sample_components().at(7), "ITEMS[1].Maker").value();
    CHECK(field.name == "items[1].maker");
    CHECK(field.offset == 20);
}

TEST_CASE("a wrong path says what would be right") {
    const auto refuses = [](std::string_view path, const std::string& reason) {
        check_refused(follow_path(model::sample_components().at(7), path), reason);
    };
    refuses("resit", R"(has no field "resit" (its fields: resist, items). Did you mean "resist"?)");
    for (const auto* path : {"resist[3]", "resist[-1]", "resist[", "resist[]", "resist[1",
                             "resist[1x]", "resist[4294967296]"}) {
        refuses(path, "game.Gear.resist takes an index from [0] to [2]");
    }
    refuses("items.worn", "is an array; pick an element");
    refuses("items[0][0]", "game.Gear.items[0] is not an array");
    refuses("items[0]worn", "needs a dot before");
    refuses("items[0].worn.x", "is of type bool, which has no fields");
    refuses("items[0].", R"(has no field "")");
    refuses("[0]", R"(has no field "")");
}

}  // namespace ecsd::catalog_test
