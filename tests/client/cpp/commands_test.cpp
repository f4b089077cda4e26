#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "client/cpp/game.hpp"

namespace ecsd::test {

TEST_CASE("an entity is read back by handle and by name") {
    TestWorld world;
    const auto hero = world.client.spawn({Position{1, 2, 3}, type<game::Player>}, "hero").value();

    CHECK(world.client.get<Position>(hero).value() == Position{1, 2, 3});
    const auto [health, name, position, is_player, is_enemy] =
        world.client
            .get<std::optional<Health>, Name, Position, std::optional<game::Player>,
                 std::optional<Enemy>>("hero")
            .value();
    CHECK_FALSE(health.has_value());
    CHECK(name == "hero");
    CHECK(position == Position{1, 2, 3});
    CHECK(is_player);
    CHECK_FALSE(is_enemy);
}

TEST_CASE("a spawn mixes a value for each entity with one for all") {
    TestWorld world;
    const auto positions = numbered_positions(3);
    const auto spawned = world.client.spawn(3, {positions, Health{5, 9}}, {"a", "", "c"}).value();

    const auto rows = world.client.get<Name, Position, Health>(spawned).value();
    REQUIRE(rows.size() == 3);
    std::size_t index = 0;
    for (const auto [entity, name, position, health] : rows) {
        CHECK(entity == spawned[index]);
        CHECK(name == std::array{"a", "", "c"}[index]);
        CHECK(position == positions[index]);
        CHECK(health == Health{5, 9});
        ++index;
    }
    CHECK(index == 3);
}

TEST_CASE("a query gives optional components as pointers and leaves required tags out") {
    TestWorld world;
    const auto hurt = world.client.spawn({Position{}, Health{3, 9}, type<Enemy>}).value();
    world.client.spawn({Position{}, type<Enemy>}).value();
    world.client.spawn({Position{}, Health{}}).value();

    const auto rows = world.client.query<std::optional<Health>, Enemy, Position>().value();
    CHECK(std::ranges::distance(rows) == 2);
    for (const auto [entity, health, position] : rows) {
        REQUIRE((health != nullptr) == (entity == hurt));
        CHECK((health == nullptr || health->hp() == 3));
    }
}

TEST_CASE("filters and pages narrow queries and counts alike") {
    TestWorld world;
    world.client.spawn(10, {numbered_positions(10), type<Enemy>}).value();
    world.client.spawn(10, {numbered_positions(10), type<Enemy>, type<game::Static>}).value();
    world.client.spawn(10, numbered_positions(10)).value();
    const Filter filter{
        .with = {"Enemy"}, .without = {type<game::Static>}, .where = "Position.x < 7"};

    CHECK(world.client.count().value() == 30);
    CHECK(world.client.count(filter).value() == 7);
    CHECK(world.client.count(filter, {.offset = 5}).value() == 2);
    CHECK(world.client.query<>(filter, {.limit = 4}).value().size() == 4);
    CHECK(world.client.query<Position>(filter, {.limit = 0}).value().empty());
}

TEST_CASE("only the named components are written back") {
    TestWorld world;
    const auto entity = world.client.spawn({Position{}, Velocity{1, 1, 1}, type<Enemy>}).value();
    const auto rows = world.client.query<Enemy, Name, Velocity, Position>().value();
    for (const auto& [entities, names, velocities, positions] : rows.chunks()) {
        positions[0] = {7, 8, 9};
        velocities[0] = {};
    }

    CHECK(world.client.set<Position>(rows).value().count == 1);
    CHECK(world.client.get<Position, Velocity>(entity).value() ==
          std::tuple{Position{7, 8, 9}, Velocity{1, 1, 1}});
    CHECK(world.client.set<Health>(world.client.query<Health>().value()).value().count == 0);
}

TEST_CASE("a field is set without touching its neighbours") {
    TestWorld world;
    auto& client = world.client;
    const auto pair = client.spawn(2, {Health{1, 9}, game::Bounds{}, game::Target{}}).value();

    client.set(pair, Column::field(type<Health>, "hp", std::array{4, 5})).value();
    client.set(Filter{.where = "Health.hp == 5"}, Column::field("Health", "max", 20)).value();
    client
        .set(pair[0], {Column::field(type<game::Bounds>, "max", Position{1, 2, 3}),
                       Column::field(type<game::Target>, "entity", pair[1])})
        .value();

    CHECK(client.get<Health>(pair[0]).value() == Health{4, 9});
    CHECK(client.get<Health>(pair[1]).value() == Health{5, 20});
    CHECK(client.get<game::Bounds>(pair[0]).value() == game::Bounds{{}, {1, 2, 3}});
    CHECK(client.get<game::Target>(pair[0]).value().entity().slot() == pair[1].slot);
}

TEST_CASE("components and names and entities can be taken away") {
    TestWorld world;
    auto& client = world.client;
    const auto all = client.spawn(3, {Position{}, game::Burning{}}, {"a", "b", "c"}).value();

    client.remove<Position, game::Burning>("a").value();
    client.remove_raw(Names{"b", "c"}, {"Burning"}).value();
    CHECK(client.count({.with = {type<Position>}}).value() == 2);
    CHECK(client.count({.with = {type<game::Burning>}}).value() == 0);

    client.rename({all[0], all[1]}, {"", "renamed"}).value();
    CHECK(client.get<Name>(all[0]).value().empty());
    CHECK(client.get<Name>(all[1]).value() == "renamed");

    CHECK(client.despawn({}).value().count == 0);
    CHECK(client.despawn(Filter{.with = {"Position"}}).value().count == 2);
    CHECK(client.count().value() == 1);
}

TEST_CASE("a stale target refuses the request unless it is to be skipped") {
    TestWorld world;
    const auto all = world.client.spawn(3, Position{}).value();
    world.client.despawn(all[1]).value();

    CHECK(error_of(world.client.set(all, Health{})).code == ErrorCode::stale_handle);
    CHECK(world.client.count({.with = {type<Health>}}).value() == 0);

    const auto applied = world.client.set(all, Health{}, IfUnable::skip).value();
    CHECK(applied.count == 2);
    REQUIRE(applied.skipped.size() == 1);
    CHECK(applied.skipped[0].entity == all[1]);
    CHECK(applied.skipped[0].index == 1);
    CHECK(applied.skipped[0].reason == ErrorCode::stale_handle);

    const auto rows = world.client.get<Health>(all, IfUnable::skip).value();
    CHECK(rows.size() == 2);
    CHECK(rows.skipped().size() == 1);
}

TEST_CASE("expectations hold or refuse") {
    TestWorld world;
    auto& client = world.client;
    const auto all = client.spawn(2, Health{5, 9}).value();

    CHECK(client.expect(all, {.where = "Health.hp == 5"}));
    CHECK(error_of(client.expect(all, {.where = "Health.hp == 6"})).code ==
          ErrorCode::expectation_failed);
    CHECK(client.expect_count({}, {.at_least = 2, .at_most = 2}));
    CHECK_FALSE(client.expect_count({}, {.at_least = 3}));
    CHECK_FALSE(client.expect_count({}, {.at_most = 1}));
}

TEST_CASE("arguments that do not fit together are refused with a reason") {
    TestWorld world;
    auto& client = world.client;
    const auto pair = client.spawn(2, Position{}).value();
    const auto three = numbered_positions(3);
    const std::array<std::byte, 5> odd{};
    const auto message = [](const auto& result) { return error_of(result).message; };

    CHECK_THAT(message(client.set(pair, three)), contains("3 values for 2 entities"));
    CHECK_THAT(message(client.spawn(4, three)), contains("3 values for 4 entities"));
    CHECK_THAT(message(client.set(Filter{}, three)), contains("one value for all"));
    CHECK_THAT(message(client.set(pair, Column::each("Position", odd))), contains("has 5 bytes"));
    CHECK_THAT(message(client.set(pair, Column::each("Enemy", odd))), contains("has 5 bytes"));
    CHECK_THAT(message(client.set(pair, Column::tag("Position"))), contains("12 bytes, not 0"));
    CHECK_THAT(message(client.spawn(2, {}, "one")), contains("1 names for 2"));
    CHECK_THAT(message(client.rename(pair, "one")), contains("1 names for 2"));
    CHECK_THAT(message(client.set(pair, Column::field("Position", "w", 1.F))),
               contains("no field"));
    CHECK_THAT(message(client.count({.with = {"Positon"}})), contains("Did you mean"));
    CHECK(error_of(client.spawn((std::size_t{1} << 32U) + 1)).code == ErrorCode::limit_exceeded);
    CHECK(client.count().value() == 2);
}

TEST_CASE("definitions come back with their ids and how many were new") {
    TestWorld world({{.name = "game.Enemy"}});
    const auto defined = world.client.define(game_components()).value();

    CHECK(defined.count == game_components().size() - 1);
    CHECK(defined.components.at(0).id == ComponentId{1});
    CHECK(world.client.describe().value().size() == game_components().size());
    CHECK(world.client.describe({"Health", "Bounds"}).value().at(1).size() == sizeof(game::Bounds));
}

TEST_CASE("raw columns are written and read with descriptions alone") {
    TestWorld world;
    auto& client = world.client;
    const auto health = client.describe("Health").value().at(0);
    const std::array<std::int32_t, 2> hp{7, 8};
    const auto pair = client
                          .spawn(2, {Column::each(health, std::as_bytes(std::span(hp)), "hp"),
                                     Column::tag("Enemy")})
                          .value();
    const auto other = client.spawn(Position{}, "other").value();

    const auto rows =
        client.get_raw({pair[1], other}, {.optional = {health}, .others = true, .names = true})
            .value();
    REQUIRE(rows.count == 2);
    const Health expected{8, 0};
    const Chunk& first = rows.chunks.front();
    const Chunk& last = rows.chunks.back();
    CHECK(first.columns.at(0).id == health.id);
    CHECK(std::ranges::equal(first.columns[0][0], std::as_bytes(std::span(&expected, 1))));
    CHECK(first.columns.size() > 1);
    CHECK(first.names[0].empty());
    CHECK_FALSE(last.columns.at(0).has(last.entities.size() - 1));
    CHECK(last.names[last.entities.size() - 1] == "other");
    CHECK(client.query_raw({}, {.components = {"Enemy"}}).value().count == 2);
}

TEST_CASE("the hash and the position move only when the world does") {
    TestWorld world;
    const auto hash = world.client.hash().value();
    const auto position = world.client.position();
    CHECK(hash.size() == 32);
    world.client.count().value();
    CHECK(world.client.position() == position);

    world.client.spawn().value();
    CHECK(world.client.hash().value() != hash);
    CHECK(world.client.position().sequence > position.sequence);
}

TEST_CASE("statistics show entities and tables and this client") {
    TestWorld world;
    auto client = world.connect({.name = "counter"});
    client.spawn(5, Position{}).value();
    CHECK_FALSE(client.despawn(Entity{}));

    const auto stats = client.stats().value();
    CHECK(stats.memory_bytes >= stats.world_bytes);
    CHECK(stats.memory_limit_bytes > stats.memory_bytes);
    CHECK(stats.entities == 5);
    CHECK(stats.components.at(0).name == "game.Position");
    CHECK(stats.components.at(0).entities == 5);
    CHECK(stats.tables.at(0).components == std::vector{ComponentId{0}});
    CHECK(stats.latency.max.count() > 0);
    const auto own = std::ranges::find(stats.clients, "counter", &ClientStats::name);
    REQUIRE(own != stats.clients.end());
    CHECK(own->connection == client.server().connection);
    CHECK(own->refused == 1);
}

}  // namespace ecsd::test
