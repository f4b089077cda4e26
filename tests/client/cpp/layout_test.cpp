#include <memory>
#include <string>

#include <nameless_generated.h>

#include "client/cpp/game.hpp"

namespace ecsd::test::layout_test {

using enum FieldType;

/// Why `T` cannot read a component with these fields, or nothing if it can.
template <class T>
std::string objection(std::vector<Field> fields, std::uint32_t alignment = 1) {
    TestWorld world({value_component(detail::name_of<T>(), std::move(fields), alignment)});
    const auto rows = world.client.query<T>();
    if (rows) {
        return "";
    }
    CHECK(rows.error().code == ErrorCode::layout_mismatch);
    return rows.error().message;
}

Field enum_field(const std::string& name, FieldType underlying, std::vector<EnumValue> values) {
    return {.name = name,
            .type = underlying,
            .enumeration = std::make_shared<const EnumType>(
                EnumType{"Choice", underlying, false, std::move(values)})};
}

std::vector<Field> allegiance(std::vector<EnumValue> factions) {
    return {enum_field("faction", uint8, std::move(factions)), {"hostile", boolean}};
}

std::vector<Field> arrays(std::uint32_t few, std::int64_t admin, std::uint32_t many) {
    return {{.name = "few", .type = uint16, .length = few},
            enum_field("access", uint16, {{"Read", 1}, {"Write", 2}, {"Admin", admin}}),
            {.name = "many", .type = uint16, .length = many}};
}

TEST_CASE("every generated type of the sample schema passes its check") {
    TestWorld world;
    using namespace game;
    CHECK(world.client.query<Position, Velocity, Health, Allegiance, Bounds, Resistances, Account,
                             game::Target, Burning, Player, Enemy, Static, Selected>());
}

TEST_CASE("a field that differs in a struct of the same size is named") {
    CHECK_THAT(objection<Position>({{"x", float32}, {"y", int32}, {"z", float32}}),
               contains("game.Position.y is int on the server, but float in this program"));
    CHECK_THAT(objection<Position>({{"x", float32}, {"z", float32}, {"y", float32}}),
               contains("game.Position.z is the field at offset 4 on the server, but y is"));
    CHECK_THAT(objection<game::Resistances>({{"percent", uint32}}), contains("[ubyte:4]"));
    CHECK_THAT(objection<game::Target>({{"entity", uint64}}),
               contains("game.Target.entity is ulong"));
    CHECK_THAT(objection<game::Allegiance>({{"faction", uint8}, {"hostile", boolean}}),
               contains("faction is ubyte on the server, but enum of ubyte"));
}

TEST_CASE("a field that one side lacks is refused") {
    CHECK_THAT(objection<Health>({{"hp", int32}, {"max", int32}, {"armour", int32}}),
               contains("game.Health.armour exists on the server"));
    CHECK_THAT(objection<Health>({{"hp", int32}}, 8), contains("ends with hp on the server"));
}

TEST_CASE("nested structs are checked to their leaves") {
    const auto inner = make_struct("Inner", {{"x", float32}, {"y", float32}, {"z", uint32}});
    CHECK_THAT(objection<game::Bounds>({{.name = "min", .type = structure, .structure = inner},
                                        {.name = "max", .type = structure, .structure = inner}}),
               contains("game.Bounds.min.z is uint"));
}

TEST_CASE("the server may append enum values but not change them") {
    std::vector<EnumValue> factions{
        {"Neutral", 0}, {"Villagers", 1}, {"Raiders", 2}, {"Wildlife", 3}, {"Undead", 4}};
    CHECK(objection<game::Allegiance>(allegiance(factions)).empty());

    std::swap(factions[1].name, factions[2].name);
    CHECK_THAT(objection<game::Allegiance>(allegiance(factions)),
               contains("value 1 of game.Allegiance.faction is Raiders on the server"));
    CHECK_THAT(objection<game::Allegiance>(allegiance({{"Neutral", 0}})), contains("not declared"));
}

TEST_CASE("tables without names still check types and lengths and enum values") {
    CHECK(objection<nameless::Everything>({{"q", boolean},
                                           {"r", int8},
                                           {"s", uint8},
                                           {"t", int16},
                                           {"u", uint16},
                                           {"v", int32},
                                           {"w", uint32},
                                           {"x", int64},
                                           {"y", uint64},
                                           {"z", float32},
                                           {"zz", float64}})
              .empty());
    CHECK(objection<nameless::Arrays>(arrays(2, 128, 3)).empty());
    CHECK_THAT(objection<nameless::Arrays>(arrays(3, 128, 2)), contains("few is [ushort:3]"));
    CHECK_THAT(objection<nameless::Arrays>(arrays(2, 64, 3)), contains("value 128"));
}

TEST_CASE("an over-aligned struct is read in place") {
    TestWorld world({value_component(
        "nameless.Wide", {{"value", float64}, {"b", float64}, {"c", float64}, {"d", float64}},
        32)});
    world.client.spawn(3, nameless::Wide{2, 0, 0, 0}).value();

    const auto rows = world.client.query<nameless::Wide>().value();
    const auto values = std::get<1>(rows.chunks().front());
    CHECK(reinterpret_cast<std::uintptr_t>(values.data()) % 32 == 0);
    CHECK(values[2].value() == 2);
}

TEST_CASE("a tag and a struct are never taken for each other") {
    TestWorld world({{.name = "game.Health"}, value_component("game.Enemy", {{"a", uint8}})});
    CHECK_THAT(error_of(world.client.spawn(Health{})).message, contains("is a tag on the server"));
    CHECK_THAT(error_of(world.client.spawn(type<Enemy>)).message, contains("is a struct on"));
}

TEST_CASE("a field takes only values of its own type") {
    TestWorld world;
    const auto spawn = [&](const char* component, const char* path, auto value) {
        return world.client.spawn(Column::field(component, path, value));
    };
    CHECK_THAT(error_of(spawn("Health", "hp", 1.F)).message, contains("game.Health.hp is int"));
    CHECK_FALSE(spawn("Resistances", "percent", std::uint32_t{1}));
    CHECK(error_of(spawn("Bounds", "min", Health{})).code == ErrorCode::layout_mismatch);
    CHECK(spawn("Resistances", "percent[2]", std::uint8_t{1}));
    CHECK(spawn("Allegiance", "faction", game::Faction_Raiders));
    CHECK(spawn("Target", "entity", ecsd_types::Handle{}));
}

TEST_CASE("a description from elsewhere must match the server's") {
    TestWorld world;
    CHECK(world.client.count({.with = {game_components().at(4)}}));
    const auto other = value_component("game.Health", {{"hp", float32}, {"max", int32}});
    CHECK(error_of(world.client.count({.with = {other}})).code == ErrorCode::layout_mismatch);
}

TEST_CASE("a type is looked up once for each connection") {
    TestWorld world;
    world.client.spawn(Position{}).value();
    const auto before = world.client.stats().value().requests;
    world.client.spawn(Position{}).value();
    CHECK(world.client.stats().value().requests == before + 2);
}

}  // namespace ecsd::test::layout_test
