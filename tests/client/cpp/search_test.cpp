#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "client/cpp/support/fake_server.hpp"
#include "client/cpp/support/game_world.hpp"
#include "history/encoding/event_encoder.hpp"
#include "history/search_codec.hpp"

namespace ecsd::test::search_test {

TEST_CASE("a server of release 1.0 is not asked to search") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        peer.await_hang_up();
    });
    const auto refusal = error_of(server.connect().history("hero"));
    CHECK(refusal.code == ErrorCode::unsupported_feature);
    CHECK_THAT(refusal.message, contains("too old"));
}

TEST_CASE("a feed that is cut within a request gives that request once, and whole") {
    const auto despawn = [](std::uint32_t slot, std::optional<WorldPosition> position = {}) {
        return events::Event{events::Kind::despawn, std::make_shared<events::Heading>(),
                             events::Command{.entities = {{slot, 1}}}, position};
    };
    const WorldPosition first{3, Sequence{1}};
    const WorldPosition second{3, Sequence{2}};
    // The first connection is the client's own, and the second is lost before it says anything.
    const std::vector<std::vector<events::Event>> parts{
        {}, {}, {despawn(0, first), despawn(1)}, {despawn(1), despawn(2, second)}};
    std::vector<std::optional<WorldPosition>> asked;
    const FakeServer server(
        [&](Peer& peer) {
            const Frame hello = peer.welcome("past");
            const auto* past = hello.message().body_as_Hello()->past();
            asked.push_back(past != nullptr ? decode_search(*past->search()).resume : std::nullopt);
            events::Encoder encoder([&](const Frame& frame) {
                peer.send(frame.bytes());
                return true;
            });
            for (const auto& event : parts[asked.size() - 1]) {
                encoder.take(event);
            }
            encoder.flush();
        },
        "127.0.0.1", 4);

    auto feed = ecsd::connect({.address = server.address()}).value().feed().value();
    for (const std::uint32_t slot : {0U, 1U, 2U}) {
        CHECK(feed.next().value()->command()->entities == std::vector<Entity>{{slot, 1}});
        CHECK(feed.position() == (slot < 2 ? first : second));
    }
    server.join();
    CHECK(asked == decltype(asked){{}, {}, WorldPosition{3, Sequence{0}}, first});
}

TEST_CASE("dropping a stream cancels its search") {
    const TemporaryDirectory data;
    TestWorld world(game_components(), {"--data", data.path(), "--max-feeds", "1"});
    std::optional feed{world.client.feed().value()};
    CHECK(error_of(world.client.feed()).code == ErrorCode::limit_exceeded);
    feed.reset();
    while (!world.client.feed()) {
    }
}

}  // namespace ecsd::test::search_test
