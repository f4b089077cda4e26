#include <game_generated.h>

#include "client/cpp/support/game_world.hpp"

namespace ecsd::test::entt_test {

using game::Health, game::Player, game::Position;

TEST_CASE("the EnTT example's registry follows the world") {
    TestWorld world;
    Client& client = world.client;
    const auto hero = client.spawn({Position{1, 0, 0}, Health{9, 9}, type<Player>}).value();
    const auto rival = client.spawn({Position{2, 0, 0}, Health{4, 4}}).value();
    Process example({"env", "ECSD_SERVER=" + world.daemon.address(), ECSD_EXAMPLE_ENTT});
    const auto next_line = [&] { return example.read_line().value_or("nothing"); };
    CHECK(next_line() == "2 entities; a player at x = 1 has 9 hp");

    client.set(hero, Position{3, 0, 0}).value();
    CHECK(next_line() == "2 entities; a player at x = 3 has 9 hp");
    client.spawn(10, Position{}).value();
    CHECK(next_line() == "12 entities; a player at x = 3 has 9 hp");

    auto batch = client.batch();
    batch.despawn(hero);
    batch.set(rival, type<Player>);
    batch.execute().value();
    CHECK(next_line() == "11 entities; a player at x = 2 has 4 hp");

    client.remove<Health>(rival).value();
    CHECK(next_line() == "11 entities");
    CHECK(example.wait().status == 0);
}

}  // namespace ecsd::test::entt_test
