#include "http/token_gate.hpp"

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace ecsd::test::token_gate_test {

constexpr int still_waiting = 0;

/// A gate whose clock and threads the test moves, before a daemon that has two tokens.
struct Door {
    const std::string random = access::make_token();
    const std::string chosen = "a-token-that-somebody-chose";
    bool is_daemon_up = true;
    std::vector<std::string> asked;
    std::deque<http::TokenGate::Task> tasks;
    access::Guess::Instant now;

    http::TokenGate gate{{[this](const std::string& token) { return answer(token); },
                          [this](auto task) { tasks.push_back(std::move(task)); },
                          [this](auto task) { tasks.push_back(std::move(task)); },
                          [this] { return now; }}};

    Result<void> answer(const std::string& token) {
        asked.push_back(token);
        if (is_daemon_up && (token == random || token == chosen)) {
            return {};
        }
        return Error{is_daemon_up ? ErrorCode::access_denied : ErrorCode::no_connection, "no"};
    }

    http::TokenCheck check(const std::string& token, const std::string& party = "proxy") {
        return {gate, token, party, [] {}};
    }

    void run_tasks() {
        for (; !tasks.empty(); tasks.pop_front()) {
            tasks.front()();
        }
    }

    int status(http::TokenCheck& under_way) {
        bool is_done = under_way.go_on();
        if (!is_done) {
            run_tasks();
            is_done = under_way.go_on();
        }
        return is_done ? under_way.refusal().value_or(http::Refusal{200, {}}).status
                       : still_waiting;
    }

    int visit(const std::string& token, const std::string& party = "proxy") {
        auto under_way = check(token, party);
        return status(under_way);
    }
};

TEST_CASE("the daemon is asked about a token until it has accepted it") {
    Door door;
    CHECK(door.visit("") == 401);
    CHECK(door.visit(door.chosen) == 200);
    door.is_daemon_up = false;
    for (int i = 0; i < 2 * access::free_guesses; ++i) {
        CHECK(door.visit(door.chosen) == 200);
    }
    CHECK(door.visit(door.random) == 503);
    door.gate.forget(door.chosen);
    CHECK(door.visit(door.chosen) == 503);
    CHECK(door.asked == std::vector{door.chosen, door.random, door.chosen});
}

TEST_CASE("a guesser over HTTP is slowed, and does not lock out a random token at its address") {
    Door door;
    REQUIRE(door.visit(door.random) == 200);
    REQUIRE(door.visit(door.chosen) == 200);
    door.asked.clear();
    for (int i = 0; i < 100; ++i) {
        // It hangs up unless it is answered at once.
        CHECK(door.visit(std::to_string(i)) == (i < access::free_guesses ? 401 : still_waiting));
    }
    CHECK(door.asked.size() == access::free_guesses);
    CHECK(door.visit(door.random) == 200);
    CHECK(door.visit(door.chosen, "elsewhere") == 200);

    auto right = door.check(door.chosen);
    auto wrong = door.check("wrong");
    auto last = door.check("wrong too");
    CHECK(door.status(right) == still_waiting);
    door.now += access::guess_interval;
    door.gate.advance();
    CHECK(door.status(right) == 200);
    CHECK(door.status(wrong) == 401);
    CHECK(door.status(last) == still_waiting);
}

TEST_CASE("a request that leaves before its token is checked costs the daemon nothing") {
    Door door;
    CHECK_FALSE(door.check(door.chosen).go_on());
    door.run_tasks();
    CHECK(door.asked.empty());
}

}  // namespace ecsd::test::token_gate_test
