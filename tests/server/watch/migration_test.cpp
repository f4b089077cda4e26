#include <memory>

#include "server/watch/watcher.hpp"

namespace ecsd::test::migration_test {

using namespace watching;
using model::bytes_of;
using model::Filter;
using enum Scene::Sample;

Component wider_hp(const std::string& name) {
    auto component = model::value(name, {{"now", FieldType::int64}});
    component.was = name == "Hp" ? "" : "Hp";
    return component;
}

Component mood(std::vector<EnumValue> values) {
    const auto moods = std::make_shared<const EnumType>(
        EnumType{"Moods", FieldType::int32, false, std::move(values)});
    return model::value("Mood", {{.name = "now", .type = FieldType::int32, .enumeration = moods}});
}

model::Ref ref_of(const Component& component) {
    return {static_cast<std::uint32_t>(component.id), component.revision};
}

TEST_CASE("a migration resets the watches that use what it converts and no others") {
    const std::string name = GENERATE("Hp", "Life");
    Scene scene;
    const auto entity = scene.spawn(1, 7).at(0);
    scene.write({set(entity, heat, 1)});
    Watcher user(scene);
    user.run({Watch{.target = Filter{{hp}}, .selection = {{hp}}, .last_values = true}});
    Watcher bystander(scene);
    bystander.run({Watch{.selection = {{heat}}}});
    user.update();
    bystander.update();

    scene.writer.refusal({Migrate{{wider_hp(name)}, {"Heat"}}, despawn({})});
    CHECK(user.catch_up().empty());

    scene.write({Migrate{{wider_hp(name)}}});
    const auto update = user.update();
    CHECK(update.summary() == "reset; Entered 0v1");
    REQUIRE(update.descriptions.size() == 1);
    CHECK(update.descriptions[0].name == name);
    const auto converted = ref_of(update.descriptions[0]);
    CHECK(user.mirrors[1].rows.at(entity).values ==
          model::Values{{converted.id, bytes_of(std::int64_t{7})}});
    CHECK(bystander.catch_up().empty());

    scene.write({model::Set{Filter{}, {model::uniform(converted, bytes_of(std::int64_t{8}))}},
                 set(entity, heat, 2)});
    CHECK(user.update().summary() == "Changed 0v1");
    CHECK(bystander.update().summary() == "Changed 0v1");
}

TEST_CASE("a watcher that was away during a mere rename resumes with a reset") {
    Scene scene;
    scene.spawn(1, 7);
    Watcher watcher(scene);
    watcher.run({Watch{.selection = {{hp}}}});
    watcher.update();
    watcher.disconnect();

    auto renamed = model::value("Life", {{"now", FieldType::int32}});
    renamed.was = "Hp";
    scene.write({Migrate{{renamed}}});
    const auto life = ref_of(scene.writer.run({model::Describe{{"Life"}}}).descriptions.at(0));
    watcher.connect();
    watcher.run({watcher.resumed({.selection = {{life}}})});
    const auto update = watcher.update();
    CHECK(update.summary() == "reset; Entered 0v1");
    CHECK(update.descriptions.at(0).name == "Life");
}

TEST_CASE("appended enum values bring a description and no reset") {
    Scene scene;
    const auto ref =
        ref_of(scene.writer.run({model::Define{{mood({{"Calm", 0}})}}}).descriptions.at(0));
    scene.write({set(scene.spawn(1).at(0), ref, 0)});
    Watcher watcher(scene);
    watcher.run({Watch{.target = Filter{.condition = "Mood.now == Calm"}, .selection = {{ref}}}});
    watcher.update();

    scene.write({Migrate{{mood({{"Calm", 0}, {"Angry", 1}})}}});
    const auto update = watcher.update();
    CHECK(update.summary().empty());
    const Component& described = update.descriptions.at(0);
    CHECK(described.layout->fields.at(0).enumeration->values.size() == 2);

    scene.write({set(Filter{}, ref_of(described), 1)});
    CHECK(watcher.update().summary() == "Unmatched 0v1");
}

TEST_CASE("a watch ends if a component that it needs is undefined and otherwise does without") {
    Scene scene;
    scene.write({set(scene.spawn(1).at(0), heat, 1)});
    Watcher watcher(scene);
    watcher.run({Watch{1, Filter{{heat}}}, Watch{2, Filter{.condition = "Heat.degrees > 0"}},
                 Watch{3, Filter{}, {{hp}, {heat}}}});
    watcher.catch_up();

    scene.write({Migrate{{}, {"Heat"}}});
    const auto updates = watcher.catch_up();
    REQUIRE(updates.size() == 3);
    CHECK(updates[0].error.value().code == ErrorCode::unknown_component);
    CHECK_THAT(updates[1].error.value().message, contains("Heat"));
    CHECK(updates[2].summary() == "reset; Entered 0v1");
    CHECK(scene.service.watches.size() == 1);

    scene.write({model::Define{{model::tag("Unrelated")}}});
    CHECK(watcher.catch_up().empty());
    scene.write({model::Define{{scene_components().at(heat)}}});
    CHECK(watcher.update().descriptions.size() == 2);
}

}  // namespace ecsd::test::migration_test
