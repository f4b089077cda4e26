#include <algorithm>
#include <chrono>
#include <string>

#include "client/cpp/support/fake_server.hpp"
#include "client/cpp/support/game_world.hpp"

namespace ecsd::test {

using namespace std::chrono_literals;

TEST_CASE("a written line is read back by level and number") {
    TestWorld world;
    auto client = world.connect({.name = "writer"});
    const auto start = client.read_log().value().next;
    CHECK(client.write_log("first", LogLevel::error).value());
    client.write_log("quiet").value();
    client.write_log("second", LogLevel::warn).value();

    const auto log = client.read_log({.first = start, .level = LogLevel::warn}).value();
    REQUIRE(log.lines.size() == 2);
    CHECK(log.lines[0].text == "first");
    CHECK(log.lines[0].level == LogLevel::error);
    CHECK_THAT(log.lines[0].source, contains("writer"));
    CHECK(
        to_string(client.read_log({.first = log.lines[0].number + 1}).value().lines.at(0).level) ==
        "info");
    CHECK(log.next > log.lines[1].number);
    CHECK(client.read_log({.tail = 1, .level = LogLevel::warn}).value().lines.at(0).text ==
          "second");
}

TEST_CASE("followed lines wait beside other requests until they are taken") {
    TestWorld world;
    world.client.read_log({.tail = 0, .level = LogLevel::error, .follow = true}).value();
    CHECK(world.client.next_log_lines(1ms).value().lines.empty());

    world.connect().write_log("news", LogLevel::error).value();
    CHECK(world.client.count().value() == 0);
    const auto log = world.client.next_log_lines(std::chrono::milliseconds::max()).value();
    REQUIRE(log.lines.size() == 1);
    CHECK(log.lines[0].text == "news");
    CHECK(world.client.next_log_lines(0ms).value().next == log.next);
}

TEST_CASE("followed lines that are never taken are counted as missed") {
    constexpr std::uint64_t sent = 100;
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        const auto number = peer.read_number();
        const std::string text(500'000, 'x');
        for (std::uint64_t line = 1; line <= sent; ++line) {
            peer.send_message([&](Builder& builder) {
                const std::vector lines{wire::CreateLogLineDirect(
                    builder, line, 0, wire::LogLevel::Info, "", text.c_str())};
                return wire::CreateLogLinesDirect(builder, line == 1 ? 7 : 0, &lines, line + 1);
            });
        }
        peer.reply(number, counts({0}));
    });
    auto client = server.connect();
    client.count().value();

    const auto log = client.next_log_lines(0ms).value();
    CHECK(log.lines.size() < sent);
    CHECK(log.lines.size() + log.missed == sent + 7);
    CHECK(log.lines.back().number == sent);
    CHECK(error_of(client.next_log_lines(1h)).code == ErrorCode::no_connection);
}

}  // namespace ecsd::test
