#include <cstdint>
#include <optional>
#include <string>

#include "client/cpp/game.hpp"
#include "client/cpp/support/fake_server.hpp"

namespace ecsd::test::at_test {

/// A world whose sequence numbers 2 to 5 each spawn one entity.
struct Growing {
    Growing() {
        for (int i = 0; i < 4; ++i) {
            world.client.spawn(Position{}).value();
        }
    }

    TemporaryDirectory data;
    TestWorld world{game_components(), {"--data", data.path(), "--max-readers", "1"}};
};

TEST_CASE("a client of the past stays at its moment, and moves only itself") {
    Growing setup;
    Client& live = setup.world.client;
    const auto hash = live.hash().value();
    const auto mark = live.mark("full").value();
    Client past = live.at("full").value();
    live.spawn(Position{}).value();

    const Moment moment = past.server().at.value();
    CHECK((moment.sequence == mark.sequence && moment.time <= mark.time && !moment.samples_gone));
    CHECK(past.hash().value() == hash);
    CHECK(error_of(past.spawn(Position{})).code == ErrorCode::read_only);
    CHECK(past.step(-2).value().sequence == Sequence{3});
    CHECK(past.count({}).value() == 2);
    CHECK(live.count({}).value() == 5);
    CHECK_FALSE(live.server().at);
    CHECK(live.stats().value().readers == 1);

    CHECK(error_of(live.at("")).code == ErrorCode::invalid_argument);
    CHECK_THAT(error_of(live.at(std::string(5000, 'x'))).message, contains("moment is too long"));
}

TEST_CASE("a client of the past that has lost its place comes back to where it stood") {
    Growing setup;
    Client past = setup.world.client.at("5").value();
    past.step(-1).value();
    const auto connection = past.server().connection;
    CHECK(setup.world.client.at("2").value().count({}).value() == 1);
    CHECK(past.count({}).value() == 3);
    CHECK(past.server().connection != connection);
}

TEST_CASE("a server that ignores the moment never passes the present off as the past") {
    const std::string feature = GENERATE("journal", "past");
    const FakeServer server([&](Peer& peer) {
        peer.welcome(feature);
        peer.await_hang_up();
    });
    CHECK_THAT(
        error_of(connect({.address = server.address(), .at = "1h"})).message,
        contains(feature == "past" ? "does not say which moment" : "too old to read the past"));
}

}  // namespace ecsd::test::at_test
