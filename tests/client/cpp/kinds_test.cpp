#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <story_generated.h>

#include "client/cpp/game.hpp"

namespace ecsd::test::kinds_test {

using namespace std::chrono_literals;
using game::Label;
using game::Quest;

// This file includes FlatBuffers before <span>, and others do so after it.
static_assert(std::same_as<flatbuffers::span<int>, std::span<int>>);

flatbuffers::DetachedBuffer quest(const char* title, int reward) {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(game::CreateQuestDirect(builder, title, reward));
    return builder.Release();
}

TEST_CASE("text and documents are read in place or copied and may be absent") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const std::vector<std::string> labels{"Zoë", ""};
    const std::array quests{quest("Rats", 10), quest("Dragon", 900)};
    auto all =
        client.spawn(2, {Column::text(type<Label>, labels), Column::document(type<Quest>, quests)})
            .value();
    all.push_back(client.spawn().value());

    std::string seen;
    const auto rows = client
                          .get<std::optional<Text<Label>>, std::optional<Document<Quest>>,
                               std::optional<Inventory>>(all)
                          .value();
    for (const auto [entity, label, task, items] : rows) {
        seen += std::string(label.value_or("none")) + ":" +
                (task != nullptr ? task->title()->str() : "none") + " ";
        CHECK_FALSE(items);
    }
    CHECK(seen == "Zoë:Rats :Dragon none:none ");
    CHECK_FALSE(client.get<std::optional<Document<Quest>>>(all[2]).value());

    // Each client takes its frames with it.
    const auto [label, task] = world.connect().get<Text<Label>, Document<Quest>>(all[0]).value();
    CHECK(label == "Zoë");
    CHECK(task->reward() == 10);
    client.set(all, {Column::text("Label", "same"), Column::document("Quest", task.bytes())})
        .value();
    for (const auto [entity, text, copy] : client.query<Text<Label>, Document<Quest>>().value()) {
        CHECK(std::string(text) + copy->title()->str() == "sameRats");
    }
    client.set(all[0], Column::all("Quest", {})).value();
    CHECK(client.get<Document<Quest>>(all[0]).value()->title() == nullptr);
    CHECK(client.stats().value().collection_bytes > 0);
}

TEST_CASE("a document with every kind of field and an over-aligned element pass their checks") {
    TestWorld world(schema_components("tests/client/cpp/story.fbs"));
    const std::vector<story::Spot> spots{{1, 2}, {3, 4}};
    flatbuffers::FlatBufferBuilder builder;
    const auto talk = story::CreateTalkDirect(builder, "hello").Union();
    builder.Finish(story::CreateChapterDirect(builder, "One", story::Mood_Angry, story::Scene_Talk,
                                              talk, &spots));
    const auto all = world.client
                         .spawn(3, {Column::document(type<story::Chapter>, builder.GetBufferSpan()),
                                    Column::elements(type<story::Route>, spots)})
                         .value();

    const auto rows =
        world.client.query<Document<story::Chapter>, Elements<story::Route, story::Spot>>().value();
    REQUIRE(rows.size() == 3);
    for (const auto [entity, chapter, route] : rows) {
        CHECK(chapter->scene_as_Talk()->line()->str() == "hello");
        CHECK(chapter->spots()->Get(1)->y() + route[1].x() == 7);
    }
    const auto copy = world.client.get<Document<story::Chapter>>(all[1]).value();
    CHECK(reinterpret_cast<std::uintptr_t>(copy->spots()->Get(0)) % alignof(story::Spot) == 0);
}

TEST_CASE("a document that differs anywhere from its C++ type is refused") {
    const auto objection = [](auto change) {
        auto components = schema_components("tests/client/cpp/story.fbs");
        Component chapter = *std::ranges::find(components, "story.Chapter", &Component::name);
        DocumentType document = *chapter.document;
        change(document);
        chapter.document = std::make_shared<const DocumentType>(document);
        TestWorld world({chapter});
        const Error error = error_of(world.client.query<Document<story::Chapter>>());
        CHECK(error.code == ErrorCode::layout_mismatch);
        return error.message;
    };
    CHECK_THAT(objection([](DocumentType& d) { d.tables[0].fields[0].vector = true; }),
               contains("story.Chapter.title is [string] on the server, but string"));
    CHECK_THAT(objection([](DocumentType& d) { d.tables[0].fields[0].field.name = "name"; }),
               contains("story.Chapter.name has id 0 on the server, but title has"));
    CHECK_THAT(objection([](DocumentType& d) { d.unions[0].fields[1].id = 8; }),
               contains("story.Scene.Talk has id 8"));
    CHECK_THAT(objection([](DocumentType& d) {
                   d.tables[d.unions[0].fields[0].index].fields[0].field.type = FieldType::float32;
               }),
               contains("story.Fight.foes is float"));
}

TEST_CASE("a wrong kind or element type is refused with what to write instead") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const Entity hero = client.spawn().value();
    const std::vector<std::pair<Error, std::string>> refusals{
        {error_of(client.query<Label>()),
         "game.Label is text on the server, but is used as a tag; read it as ecsd::Text<T>"},
        {error_of(client.query<Text<game::Inventory>>()),
         "ecsd::Elements<T, E> with an E for uint"},
        {error_of(client.spawn(type<Quest>)), "Column::document"},
        {error_of(client.spawn(type<game::Character>)), "spawn_from"},
        {error_of(client.spawn_from(type<Enemy>)), "is used as a template"},
        {error_of(client.clear(hero, type<Label>)), "is used as a collection"},
        {error_of(client.set(hero, Column::text("Health", "12345678"))), "as its struct"},
        {error_of(client.push(hero, "Inventory", 7)),
         "game.Inventory.items is uint, but the C++ type is int"},
        {error_of(client.pop<Health>(hero, "TrailList")), "game.TrailList.points.x is the field"},
    };
    for (const auto& [error, message] : refusals) {
        CHECK_THAT(error.message, contains(message));
        CHECK(error.code == ErrorCode::layout_mismatch);
    }
    CHECK(client.count({.without = {type<Label>, type<Quest>, type<game::TrailList>}}).value() ==
          1);
}

TEST_CASE("a spawn from a template takes overrides and names and times to live") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const std::vector<std::optional<std::chrono::hours>> ttls{2h, std::nullopt};
    const auto positions = numbered_positions(2);
    client.spawn_from(type<game::QueueCharacter>, 2, positions, {"a", "b"}, ttls).value();
    client.spawn_from("Character", Column::field("Prefab", "id", 9U), "c", 1.5h).value();

    const auto [prefab, position, trail, ttl] =
        client.get<game::Prefab, Position, Elements<game::TrailQueue, Position>, Ttl>("b").value();
    CHECK(prefab.id() == 7);
    CHECK(position == positions[1]);
    CHECK(trail.empty());
    CHECK_FALSE(ttl);
    CHECK(client.get<game::Prefab>("c").value().id() == 9);
    const auto minutes_left = [&] {
        std::vector<std::int64_t> left;
        for (const auto [entity, time] : client.get<Ttl>(Names{"a", "b", "c"}).value()) {
            left.push_back(time ? std::chrono::ceil<std::chrono::minutes>(*time).count() : -1);
        }
        return left;
    };
    CHECK(minutes_left() == std::vector<std::int64_t>{120, -1, 90});
    CHECK(client.stats().value().expiring == 2);

    client.set_ttl(Names{"b", "c"}, std::array{10min, 20min}).value();
    CHECK(client.set_ttl(Names{"a", "x"}, std::nullopt, IfUnable::skip).value().skipped.size() ==
          1);
    CHECK(minutes_left() == std::vector<std::int64_t>{-1, 10, 20});
    client.set_ttl(Filter{}, 0s).value();
    CHECK(client.count().value() == 0);
}

}  // namespace ecsd::test::kinds_test
