#include "server/watch/game.hpp"

namespace ecsd::test::watching {
namespace {

std::vector<Component> game_components(bool has_attributes) {
    using enum FieldType;
    const auto wanted = [&](const char* name, const char* value) {
        return has_attributes ? Attributes{{name, value}} : Attributes{};
    };
    const auto number = [&](const char* name, const char* attribute) {
        return Field{.name = name, .type = int32, .attributes = wanted(attribute, "")};
    };
    const auto link = [&](const char* name, const char* policy) {
        return Field{.name = name, .type = handle, .attributes = wanted("ecsd_relation", policy)};
    };
    std::vector all{model::value("Position", {{"x", float32}, {"y", float32}, {"z", float32}}),
                    model::value("Score", {number("xp", "ecsd_index")}),
                    model::value("Account", {number("id", "ecsd_unique")}),
                    model::value("Health", {{"hp", int32}}),
                    model::value("Inside", {link("parent", "despawn")}),
                    model::value("Target", {link("entity", "clear")}),
                    model::value("Riding", {link("mount", "remove")}, true),
                    model::text_component("Title"),
                    model::tag("Npc")};
    all[Game::position].attributes = wanted("ecsd_spatial", "x,z");
    all[Game::title].element.attributes = wanted("ecsd_index", "");
    for (Component& component : all) {
        component.known_attributes = {"ecsd_index", "ecsd_relation", "ecsd_spatial", "ecsd_unique"};
    }
    return all;
}

}  // namespace

Game::Game(const commands::Limits& limits) : Server(limits) {
    write({model::Define{game_components(true)}});
}

model::Handles Game::spawn(std::uint32_t count, std::vector<model::Column> columns) {
    return writer.run({model::Spawn{count, std::move(columns)}}).entities();
}

std::uint64_t Game::looks_after(const Request& request) {
    const auto before = service.watches.counters().looks;
    write(request);
    run();
    return service.watches.counters().looks - before;
}

Migrate with_attributes(Game::Sample component, bool has_them) {
    return {{game_components(has_them).at(component)}};
}

}  // namespace ecsd::test::watching
