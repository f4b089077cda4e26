#include <cstdint>
#include <string_view>

#include <game_generated.h>

#include "client/cpp/support/game_world.hpp"

namespace {

struct Position {
    float x, y, z;
};

struct Enemy {};

struct Triple {
    float values[3];
};

struct Velocity {
    float x, y;
};

struct Health {
    std::int64_t both;
};

struct Target {
    ecsd::Entity entity;
};

}  // namespace

template <>
inline constexpr std::string_view ecsd::component_name<Triple> = "game.Position";
template <>
inline constexpr bool ecsd::unchecked_layout<Triple> = true;

namespace physics {

struct Position {
    float x, y, z;
};

}  // namespace physics

using ecsd::test::contains;
using ecsd::test::error_of;
using ecsd::test::TestWorld;

TEST_CASE("flatc's output and the user's own structs name the same components") {
    TestWorld world;
    auto& client = world.client;
    const auto entity = client.spawn({game::Position{1, 2, 3}, ecsd::type<game::Enemy>}).value();
    const auto hunter = client.spawn({Target{entity}, Enemy{}}).value();

    CHECK(client.get<Position>(entity).value().y == 2);
    CHECK(client.get<Triple>(entity).value().values[2] == 3);
    CHECK(client.get<Target>(hunter).value().entity == entity);
    CHECK(client.query<Enemy>().value().size() == 2);
}

TEST_CASE("a struct that is local to a function goes by its own name") {
    struct Burning {
        float damage_per_second;
    };
    TestWorld world;
    const auto entity = world.client.spawn(Burning{4}).value();
    CHECK(world.client.get<game::Burning>(entity).value().damage_per_second() == 4);
}

TEST_CASE("a type in another namespace is not taken for a component of the same short name") {
    TestWorld world;
    const auto error = error_of(world.client.spawn(physics::Position{}));
    CHECK(error.code == ecsd::ErrorCode::unknown_component);
    CHECK_THAT(error.message, contains("physics.Position"));
}

TEST_CASE("a plain struct's size and alignment must agree") {
    TestWorld world;
    const auto smaller = error_of(world.client.query<Velocity>());
    CHECK(smaller.code == ecsd::ErrorCode::layout_mismatch);
    CHECK_THAT(smaller.message, contains("game.Velocity has size 12"));
    CHECK_THAT(error_of(world.client.query<Health>()).message,
               contains("size 8 and alignment 4 on the server, but 8 and 8"));
}
