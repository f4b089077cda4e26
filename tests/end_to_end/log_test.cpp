#include <algorithm>

#include "end_to_end/served_world.hpp"

namespace ecsd::test::log_test {

using Texts = std::vector<std::string>;

Texts texts(const Message& message) {
    Texts result;
    for (const LogLine& line : message.lines) {
        result.push_back(line.text);
    }
    return result;
}

TEST_CASE("the backlog can be filtered and cut to a tail and resumed") {
    ServedWorld world;
    RawClient game(world.tcp_address, "game");
    game.call({write_log("one", Level::warn), write_log("two"), write_log("three", Level::error),
               write_log("below the server's level", Level::debug), write_log("four")});
    const auto read = [&](const LogQuery& query) { return world.admin.call({read_log(query)}); };

    const auto all = read({});
    REQUIRE(all.lines.size() == 5);
    CHECK(all.counts.at(0) == 5);
    CHECK(all.lines[0].number == 1);
    CHECK(all.lines[0].source == "ecsd");
    CHECK(all.lines[3].source == "game");
    CHECK(all.lines[3].level == Level::error);
    CHECK(all.next_line == 6);

    CHECK(texts(read({.level = Level::warn})) == Texts{"one", "three"});
    CHECK(texts(read({.tail = 2})) == Texts{"three", "four"});
    CHECK(texts(read({.tail = 1, .level = Level::warn})) == Texts{"three"});
    CHECK(texts(read({.first = 5, .tail = 3})) == Texts{"four"});
    CHECK(read({.tail = 0}).lines.empty());

    game.call({write_log("five")});
    RawClient resumed(world.unix_address, "resumed");
    CHECK(texts(resumed.call({read_log({.first = all.next_line})})) == Texts{"five"});
    check_error(read({.first = 8}), "Reply", "HistoryLost", "cannot resume from line 8");
}

TEST_CASE("a follower gets new lines of its level until it asks to stop") {
    ServedWorld world;
    RawClient follower(world.unix_address, "follower");
    follower.call({read_log({.level = Level::warn, .follow = true})});
    world.admin.call({write_log("quiet"), write_log("loud", Level::warn)});
    const auto pushed = follower.receive();
    CHECK(pushed.kind == "LogLines");
    CHECK(texts(pushed) == Texts{"loud"});

    CHECK(follower.call({read_log(), expect_count(1)}).code == "ExpectationFailed");
    world.admin.call({write_log("still following", Level::error)});
    CHECK(texts(follower.receive()) == Texts{"still following"});

    follower.call({read_log({.tail = 0})});
    world.admin.call({write_log("unheard", Level::error)});
    CHECK(follower.call().kind == "Reply");
}

TEST_CASE("a refusal is logged with its client and that request's own lines are not") {
    ServedWorld world;
    RawClient combat(world.tcp_address, "combat");
    const auto gone = combat.call({world.counter.spawn(1)}).handles.at(0);
    combat.call({despawn(gone)});
    const auto first = world.admin.call({read_log()}).next_line;
    const auto refusal = combat.call({write_log("never happened"), despawn(gone)});
    REQUIRE(refusal.code == "StaleHandle");
    combat.call({expect_count(1)});

    const auto lines = world.admin.call({read_log({.first = first})}).lines;
    REQUIRE(lines.size() == 1);
    CHECK(lines[0].source == "ecsd");
    CHECK(lines[0].level == Level::warn);
    CHECK_THAT(lines[0].text, contains("refused \"combat\" (connection 2, 127.0.0.1:"));
    CHECK_THAT(lines[0].text, contains(refusal.error));
}

TEST_CASE("a slow follower's lines and missed counts add up exactly") {
    ServedWorld world({"--log-lines", "200", "--log-rate", "1000000"});
    RawClient follower(world.unix_address, "follower");
    auto expected = follower.call({read_log({.follow = true})}).next_line;
    for (int request = 0; request < 120; ++request) {
        Commands lines;
        for (int i = 0; i < 10; ++i) {
            lines.push_back(write_log(std::to_string(request * 10 + i) + std::string(2000, '.')));
        }
        world.admin.call(lines);
    }
    const auto end = world.admin.call({read_log({.tail = 0})}).next_line;
    CHECK(world.admin.statistics().clients.at("follower").buffered_bytes < 2 * mebibyte);

    std::uint64_t missed = 0;
    while (expected < end) {
        const auto page = follower.receive();
        missed += page.missed;
        expected += page.missed;
        for (const LogLine& line : page.lines) {
            REQUIRE(line.number == expected++);
        }
        REQUIRE(page.next_line == expected);
    }
    CHECK(missed > 0);

    const auto late = world.admin.call({read_log({.first = 1})});
    CHECK(late.lines.size() == 200);
    CHECK(late.missed + 200 == late.next_line - 1);
    CHECK(world.admin.call({read_log()}).missed == 0);
}

TEST_CASE("one faulty client cannot flush the ring") {
    ServedWorld world({"--log-lines", "300", "--log-rate", "1"});
    world.admin.call({write_log("precious")});
    std::uint64_t admitted = 0;
    for (int attempt = 0; attempt < 400; ++attempt) {
        RawClient faulty(world.unix_address, "faulty");
        admitted += faulty.call({write_log("attempt " + std::to_string(attempt))}).counts.at(0);
        faulty.call({despawn(0)});
        faulty.send(size_prefix(4));
        faulty.receive();
    }

    const auto log = world.admin.call({read_log({.first = 1})});
    CHECK(log.missed == 0);
    CHECK(log.lines.at(1).text == "precious");
    CHECK(std::ranges::count(log.lines, "faulty", &LogLine::source) ==
          static_cast<std::ptrdiff_t>(admitted));
    CHECK_THAT(world.daemon.stop().err, contains("lines from or about \"faulty\""));
}

TEST_CASE("control characters cannot forge a line on standard error") {
    ServedWorld world;
    const std::string text = "a\n2030-01-01T00:00:00.000Z error [ecsd] forged\r\x1b[2J";
    RawClient client(world.tcp_address, "x\nerror [ecsd] forged\x1b[2J");
    client.call({write_log(text)});
    client.send(request_frame(2, {}, {.features = {text}}));
    client.receive();

    const auto lines = world.admin.call({read_log()}).lines;
    REQUIRE(lines.size() == 3);
    CHECK(lines[1].text == text);
    const auto errors = world.daemon.process().errors();
    CHECK(std::ranges::count(errors, '\n') == 3);
    CHECK(errors.find_first_of("\r\x1b") == std::string::npos);
}

TEST_CASE("log-level chooses what is logged") {
    ServedWorld world({"--log-level", "DEBUG"});
    CHECK_THAT(world.daemon.process().errors(), contains("welcomed \"admin\""));
}

}  // namespace ecsd::test::log_test
