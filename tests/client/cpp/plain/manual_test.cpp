#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <optional>

#include <trails_generated.h>

#include "client/cpp/support/game_world.hpp"

// CMakeLists.txt takes these from docs/reference/cpp-client.md.
#include "manual_declarations.inc"

TEST_CASE("the code in the manual runs") {
    const ecsd::test::TemporaryDirectory data;
    ecsd::test::TestWorld test_world(ecsd::test::trails_components(), {"--data", data.path()});
    const ecsd::test::TemporaryDirectory copy;
    const ecsd::test::Daemon replica_daemon(
        {"--data", copy.path(), "--follow", test_world.daemon.address()});
    ::setenv("ECSD_SERVER", test_world.daemon.address().c_str(), 1);
    ecsd::Client& world = test_world.client;
    using namespace game;

#include "manual_statements.inc"

    CHECK(world.query<Vec3, std::optional<Corners>>());
    ::unsetenv("ECSD_SERVER");
    CHECK(world.get<Health>("hero").value().hp() == 7);
}

TEST_CASE("the example moves its crowd") {
    ecsd::test::TestWorld world;
    const auto finished =
        ecsd::test::run({"env", "ECSD_SERVER=" + world.daemon.address(), ECSD_EXAMPLE_MOVE});

    CHECK(finished.status == 0);
    CHECK(finished.out == "z = 2\n");
    CHECK(world.client.count({.where = "Position.x == 1"}).value() == 100'000);
}
