#include <string>

#include "client/cpp/game.hpp"

namespace ecsd::test {

TEST_CASE("a batch's note takes the place of the client's for one request") {
    const TemporaryDirectory data;
    TestWorld world({}, {"--data", data.path()});
    world.client.note("standing").value();
    CHECK(error_of(world.client.note(std::string(1025, 'x'))).code == ErrorCode::limit_exceeded);
    auto batch = world.client.batch();
    batch.note("special");
    for (int i = 0; i < 2; ++i) {
        batch.spawn();
        batch.execute().value();
    }

    const auto listing = run({ECSD_PROGRAM, "journal", data.path()}).out;
    REQUIRE_THAT(listing, contains("standing"));
    CHECK(listing.find("special") < listing.find("standing"));
    CHECK(listing.find("special") == listing.rfind("special"));
}

}  // namespace ecsd::test
