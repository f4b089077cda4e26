#include "log/log_limiter.hpp"

#include <chrono>
#include <string>

#include "support/catch.hpp"

namespace ecsd::log::log_limiter_test {

using namespace std::chrono_literals;
using Kind = Limiter::Kind;

constexpr Source combat{"combat", "here"};

struct Flood {
    /// How many of `count` lines, all different, are admitted.
    int send(Source source, Kind kind, int count) {
        int admitted = 0;
        for (int i = 0; i < count; ++i) {
            admitted += say(source, std::to_string(++serial), kind);
        }
        return admitted;
    }

    int say(Source source, std::string_view text, Kind kind = Kind::own_line) {
        return limiter.admit(source, kind, Level::info, text, now) ? 1 : 0;
    }

    Limiter limiter{10'000, 100};
    Instant now{};
    int serial = 0;
};

TEST_CASE_METHOD(Flood, "a client gets a burst and then a steady rate for each kind of line") {
    CHECK(send(combat, Kind::own_line, 2000) == 1000);
    CHECK(send(combat, Kind::remark, 2000) == 100);
    now += 2s;
    limiter.sweep(now);
    CHECK(send(combat, Kind::own_line, 2000) == 200);
    CHECK(send(combat, Kind::remark, 2000) == 2);
    now += 24h;
    CHECK(send(combat, Kind::own_line, 2000) == 1000);
}

TEST_CASE_METHOD(Flood, "one client's flood does not silence another") {
    send(combat, Kind::remark, 2000);
    CHECK(send({"physics", "here"}, Kind::remark, 100) == 100);
    CHECK(send({"combat", "there"}, Kind::remark, 100) == 100);
}

TEST_CASE_METHOD(Flood, "repeated text is limited sooner and leaves room for other text") {
    int repeats = 0;
    int others = 0;
    for (int i = 0; i < 500; ++i) {
        repeats += say(combat, "again");
        others += send(combat, Kind::own_line, 1);
    }
    CHECK(repeats == 10);
    CHECK(others == 500);
    now += 5s;
    CHECK(say(combat, "again") + say(combat, "again") == 1);
}

TEST_CASE_METHOD(Flood, "changing names gains no more than the host's allowance") {
    int admitted = 0;
    for (int name = 0; name < 100; ++name) {
        admitted += send({std::to_string(name), "here"}, Kind::remark, 100);
    }
    CHECK(admitted == 300);
}

TEST_CASE_METHOD(Flood, "bursts shrink with the ring") {
    limiter = Limiter(50, 100);
    CHECK(send(combat, Kind::own_line, 50) == 5);
    CHECK(send(combat, Kind::remark, 50) == 5);
    limiter = Limiter(1, 100);
    CHECK(send(combat, Kind::remark, 50) == 1);
}

TEST_CASE_METHOD(Flood, "a rate of zero stops clients' own lines but not remarks") {
    limiter = Limiter(10'000, 0);
    CHECK(send(combat, Kind::own_line, 5) == 0);
    CHECK(send(combat, Kind::remark, 5) == 5);
}

TEST_CASE_METHOD(Flood, "newcomers to a full table share an allowance until idle entries go") {
    const bool hosts = GENERATE(false, true);
    const auto burst_of = [&](const std::string& who, int count) {
        return send(hosts ? Source{"combat", who} : Source{who, "here"}, Kind::own_line, count);
    };
    for (std::size_t i = 0; i < (hosts ? Limiter::max_hosts : Limiter::max_clients_per_host); ++i) {
        burst_of(std::to_string(i), 1);
    }
    CHECK(burst_of("late", 1000) + burst_of("later", 1000) == 1000);
    CHECK(burst_of("0", 1) == 1);

    now += 1min;
    limiter.sweep(now);
    CHECK(burst_of("late", 1000) + burst_of("later", 1000) == 2000);
}

TEST_CASE_METHOD(Flood, "summaries count every suppressed line and come at intervals") {
    send(combat, Kind::remark, 105);
    limiter.admit(combat, Kind::remark, Level::error, "grave", now);
    send(combat, Kind::remark, 1);
    const auto first = limiter.sweep(now);
    REQUIRE(first.size() == 1);
    CHECK(first[0].level == Level::error);
    CHECK(first[0].text == R"(suppressed 7 lines from or about "combat" at here)");

    send(combat, Kind::remark, 1);
    CHECK(limiter.sweep(now + 9s).empty());
    const auto second = limiter.sweep(now + 10s);
    REQUIRE(second.size() == 1);
    CHECK(second[0].level == Level::info);
    CHECK(second[0].text == R"(suppressed 1 line from or about "combat" at here)");
    CHECK(limiter.sweep(now + 1h).empty());
}

TEST_CASE_METHOD(Flood, "changing names cannot flood the log with summaries") {
    limiter = Limiter(10'000, 0);
    for (int name = 0; name < 1000; ++name) {
        send({std::to_string(name), "here"}, Kind::own_line, 1);
    }
    const auto summaries = limiter.sweep(now);
    REQUIRE(summaries.size() == 9);
    CHECK(summaries.back().text == "suppressed 992 lines from or about other clients at here");
}

}  // namespace ecsd::log::log_limiter_test
