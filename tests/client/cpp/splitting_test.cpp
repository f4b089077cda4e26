#include <algorithm>
#include <string>

#include "client/cpp/game.hpp"

namespace ecsd::test::splitting_test {

/// Enough that handles alone fill several frames.
constexpr std::size_t many = 200'000;

std::vector<std::string> small_frames() {
    return {"--max-frame-bytes", "262144"};
}

TEST_CASE("values and names stay with their entities across frames") {
    TestWorld world(game_components(), GENERATE(std::vector<std::string>{}, small_frames()));
    const auto positions = numbered_positions(many);
    const auto names = numbered_names(many);
    const auto before = world.client.hash().value();
    const auto sequence = static_cast<std::uint64_t>(world.client.position().sequence);

    const auto entities = world.client.spawn(many, {positions, Health{1, 2}}, names).value();
    CHECK(world.client.position().sequence == Sequence{sequence + 1});
    CHECK((positions_of(world.client, entities) == positions));
    CHECK((positions_of(world.client, names) == positions));

    const auto rows = world.client.query<Name, Position>().value();
    CHECK(rows.chunks().size() > 1);
    CHECK(std::ranges::count_if(rows, [&](const auto& row) {
              return std::get<1>(row) == names[static_cast<std::size_t>(std::get<2>(row).x())];
          }) == std::ssize(names));

    CHECK(world.client.rename(entities, std::vector<std::string>(many)).value().count == many);
    CHECK(world.client.despawn(entities).value().count == many);
    CHECK(world.client.hash().value() == before);
}

TEST_CASE("an update reaches each target once across frames") {
    TestWorld world(game_components(), small_frames());
    Client& client = world.client;
    const auto entities = client.spawn(many / 2, Health{1, 9}).value();
    client.despawn(entities.back()).value();

    CHECK(error_of(client.update(entities, "Health.hp += 1")).code == ErrorCode::stale_handle);
    CHECK(error_of(client.update(entities[0], "Health.hp +=")).code ==
          ErrorCode::invalid_expression);
    const auto applied = client.update(entities, "Health.hp += Health.max", IfUnable::skip).value();
    CHECK(applied.count == entities.size() - 1);
    CHECK(applied.skipped.at(0).index == entities.size() - 1);

    auto batch = client.batch();
    batch.update(batch.spawn(Health{5, 9}), "Health.hp *= 2");
    const auto all = batch.update(Filter{.where = "Health.hp == 10"}, "Health.max = 0");
    CHECK(batch.execute().value()[all].count == entities.size());
}

TEST_CASE("a batch's spawns stay in order as a target across frames") {
    TestWorld world;
    const auto positions = numbered_positions(many);
    auto batch = world.client.batch();
    batch.spawn(3);
    const auto spawned = batch.spawn(many);
    batch.set(spawned, positions);

    const auto entities = batch.execute().value()[spawned];
    CHECK((positions_of(world.client, entities) == positions));
}

TEST_CASE("skipped targets are counted from the start of the user's command") {
    TestWorld world;
    const auto entities = world.client.spawn(many, Position{}).value();
    const auto rows = world.client.get<Position>(entities).value();
    world.client.despawn({entities[5], entities[many - 2]}).value();

    const auto skipped = GENERATE(0, 1, 2);
    const auto found =
        skipped == 0
            ? world.client.set(entities, numbered_positions(many), IfUnable::skip).value().skipped
        : skipped == 1 ? world.client.set<Position>(rows, IfUnable::skip).value().skipped
                       : world.client.get<Position>(entities, IfUnable::skip).value().skipped();
    REQUIRE(found.size() == 2);
    CHECK(found[0].index == 5);
    CHECK(found[1].index == many - 2);
    CHECK(found[1].entity == entities[many - 2]);
}

TEST_CASE("a refusal in a late frame undoes the early ones and names the user's command") {
    TestWorld world;
    auto entities = world.client.spawn(many, Position{}).value();
    const auto hash = world.client.hash().value();
    entities.back() = {};
    auto batch = world.client.batch();
    batch.spawn(many, numbered_positions(many));
    batch.set(entities, numbered_positions(many));

    const auto error = error_of(batch.execute());
    CHECK(error.code == ErrorCode::null_handle);
    CHECK(error.command == 1);
    CHECK(world.client.hash().value() == hash);
}

TEST_CASE("a large despawn may repeat a target") {
    TestWorld world;
    auto entities = world.client.spawn(many).value();
    entities.push_back(entities.front());
    CHECK(world.client.despawn(entities).value().count == many);
}

TEST_CASE("many small commands and many definitions fit small frames") {
    TestWorld world(game_components(), small_frames());
    std::vector<Component> components;
    components.reserve(2000);
    for (int i = 0; i < 2000; ++i) {
        components.push_back(value_component("C" + std::to_string(i), {{"a", FieldType::int8}}));
    }
    CHECK(world.client.define(components).value().count == 2000);

    auto batch = world.client.batch();
    std::vector<Promised<std::uint64_t>> counts;
    for (const auto& component : components) {
        batch.spawn({Position{}, Column::field(component, "a", std::int8_t{1})});
        counts.push_back(batch.count({.with = {type<Position>}}));
    }
    const auto reply = batch.execute().value();
    for (std::size_t i = 0; i < counts.size(); ++i) {
        REQUIRE(reply[counts[i]] == i + 1);
    }
}

TEST_CASE("what cannot be cut to fit a frame is refused and the client carries on") {
    TestWorld world(game_components(), small_frames());
    auto names = numbered_names(many);
    names.back().assign(300'000, 'x');

    CHECK(error_of(world.client.spawn(many, {}, names)).code == ErrorCode::limit_exceeded);
    CHECK(world.client.count().value() == 0);
}

TEST_CASE("a request over the server's limit is refused and the client carries on") {
    TestWorld world(game_components(),
                    {"--max-frame-bytes", "262144", "--max-request-bytes", "1000000"});
    const auto positions = numbered_positions(many);

    SECTION("sent at once") {
        CHECK(error_of(world.client.spawn(many, positions)).code == ErrorCode::limit_exceeded);
    }
    SECTION("staged") {
        auto batch = world.client.batch();
        for (int round = 0; round < 1000 && batch.stage(); ++round) {
            batch.spawn(many, positions);
        }
        CHECK(error_of(batch.stage()).code == ErrorCode::limit_exceeded);
        CHECK(world.client.count().value() == 0);
        CHECK(error_of(batch.execute()).code == ErrorCode::limit_exceeded);
    }
    CHECK(world.client.count().value() == 0);
}

TEST_CASE("a sink reads a reply that is too large to hold") {
    TestWorld world;
    constexpr std::size_t count = 1'000'000;
    const auto first = world.client.spawn(count, Position{}).value().front();
    auto client = world.connect({.max_reply_bytes = 8'000'000});
    auto batch = client.batch();
    const auto described = batch.describe("Position");
    const auto single = batch.get<Position>(first);
    const auto rows = batch.query_raw({}, {.others = true});

    std::size_t seen = 0;
    const auto sink = [&](const Reply& so_far, std::uint32_t command, const Chunk& chunk) {
        CHECK(command == rows.command());
        CHECK(chunk.columns.at(0).id == so_far[described].at(0).id);
        seen += chunk.entities.size();
    };
    const auto reply = batch.send().receive(sink).value();
    CHECK(seen == count);
    CHECK(reply[rows].count == count);
    CHECK(reply[rows].chunks.empty());
    CHECK(reply[single] == Position{});

    CHECK_THAT(error_of(client.query<Position>()).message, contains("max_reply_bytes"));
    CHECK_FALSE(client.is_open());
}

}  // namespace ecsd::test::splitting_test
