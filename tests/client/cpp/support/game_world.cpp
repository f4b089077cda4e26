#include "client/cpp/support/game_world.hpp"

#include <memory>

namespace ecsd::test {

Component value_component(const std::string& name, std::vector<Field> fields,
                          std::uint32_t alignment) {
    return {.name = name,
            .kind = ComponentKind::value,
            .layout = make_struct(name, std::move(fields), alignment)};
}

std::vector<Component> game_components() {
    using enum FieldType;
    const std::vector<Field> xyz{{"x", float32}, {"y", float32}, {"z", float32}};
    const auto position = value_component("game.Position", xyz);
    const auto faction = std::make_shared<const EnumType>(
        EnumType{"game.Faction",
                 uint8,
                 false,
                 {{"Neutral", 0}, {"Villagers", 1}, {"Raiders", 2}, {"Wildlife", 3}}});
    auto burning = value_component("game.Burning", {{"damage_per_second", float32}});
    burning.sparse = true;
    return {
        position,
        value_component("game.Velocity", xyz),
        value_component("game.Health", {{"hp", int32}, {"max", int32}}),
        value_component(
            "game.Allegiance",
            {{.name = "faction", .type = uint8, .enumeration = faction}, {"hostile", boolean}}),
        value_component("game.Bounds",
                        {{.name = "min", .type = structure, .structure = position.layout},
                         {.name = "max", .type = structure, .structure = position.layout}}),
        value_component("game.Resistances", {{.name = "percent", .type = uint8, .length = 4}}),
        value_component("game.Account", {{"level", uint8}, {"id", uint64}, {"balance", float64}}),
        value_component("game.Target", {{"entity", handle}}),
        burning,
        {.name = "game.Player"},
        {.name = "game.Enemy"},
        {.name = "game.Static"},
        {.name = "game.Selected", .sparse = true},
    };
}

TestWorld::TestWorld(const std::vector<Component>& components,
                     const std::vector<std::string>& flags)
    : daemon(flags), client(connect()) {
    // On another connection, so that `client` starts with no descriptions.
    connect().define(components).value();
}

Client TestWorld::connect(Options options) const {
    options.address = daemon.address();
    return ecsd::connect(options).value();
}

}  // namespace ecsd::test
