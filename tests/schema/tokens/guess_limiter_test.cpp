#include "access/tokens/guess_limiter.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iterator>
#include <list>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::guess_limiter_test {

using namespace access;
using namespace std::chrono_literals;
using enum Guess::State;

struct Door {
    GuessLimiter limiter;
    GuessLimiter::Instant now{1h};
    int wakes = 0;
    std::list<Guess> guesses;

    Guess& knock(const std::string& party = "a") {
        return guesses.emplace_back(limiter, party, now, [this] { ++wakes; });
    }

    void use_up(const std::string& party = "a") {
        for (int i = 0; i < free_guesses; ++i) {
            REQUIRE(knock(party).state() == has_turn);
            guesses.pop_back();
        }
    }

    void pass(std::chrono::milliseconds time) { limiter.advance(now += time); }
};

TEST_CASE("after a few wrong guesses each token waits for its turn, in order") {
    Door door;
    door.use_up();
    const Guess& first = door.knock();
    const Guess& second = door.knock();
    CHECK(door.knock("b").state() == has_turn);
    door.pass(guess_interval - 1ms);
    CHECK(first.state() == waiting);
    door.pass(1ms);
    CHECK((first.state() == has_turn && second.state() == waiting && door.wakes == 1));
    door.pass(guess_interval);
    CHECK((second.state() == has_turn && door.wakes == 2));
    CHECK_FALSE(door.limiter.has_waiting());
}

TEST_CASE("a right token costs its party nothing, and forgives nothing") {
    Door door;
    for (int i = 0; i < 100; ++i) {
        Guess& right = door.knock();
        REQUIRE(right.state() == has_turn);
        right.was_right(door.now);
    }
    door.use_up();
    Guess& right = door.knock();
    const Guess& next = door.knock();
    door.pass(guess_interval);
    right.was_right(door.now);
    CHECK(next.state() == has_turn);
    CHECK(door.knock().state() == waiting);
}

TEST_CASE("a token that has waited too long is turned away") {
    Door door;
    for (int i = 0; i < 100; ++i) {
        door.knock();
    }
    for (auto waited = 0ms; waited < max_guess_wait; waited += 50ms) {
        CHECK(door.guesses.back().state() == waiting);
        door.pass(50ms);
    }
    CHECK(std::ranges::count(door.guesses, has_turn, &Guess::state) ==
          free_guesses + max_guess_wait / guess_interval);
    CHECK(door.guesses.back().state() == turned_away);
    CHECK_FALSE(door.limiter.has_waiting());
}

TEST_CASE("parties beyond the limit share one line, until others are forgotten") {
    Door door;
    for (std::size_t i = 0; i < max_slowed_parties + free_guesses; ++i) {
        door.knock(std::to_string(i));
    }
    CHECK(door.wakes == 0);
    CHECK_FALSE(door.limiter.has_waiting());
    CHECK(door.knock("one more").state() == waiting);
    CHECK(door.limiter.parties() == max_slowed_parties);
    door.guesses.clear();
    door.pass(guess_interval);
    CHECK(door.knock("one more").state() == has_turn);
    CHECK(door.limiter.parties() == 1);
}

TEST_CASE("no mix of connections, hang-ups and right tokens gets more guesses checked") {
    Random random(GENERATE(1U, 2U, 3U));
    Door door;
    std::vector<GuessLimiter::Instant> wrong;
    for (int step = 0; step < 3000; ++step) {
        if (random.one_in(3)) {
            door.pass(random.below(100) * (random.one_in(200) ? 100ms : 1ms));
        } else if (!door.guesses.empty() && random.one_in(3)) {
            door.guesses.erase(
                std::next(door.guesses.begin(), random.below(std::ssize(door.guesses))));
        } else {
            door.knock();
        }
        for (auto guess = door.guesses.begin(); guess != door.guesses.end();) {
            if (guess->state() == has_turn && random.one_in(2)) {
                guess->was_right(door.now);
            } else if (guess->state() == has_turn) {
                wrong.push_back(door.now);
            }
            guess = guess->state() == waiting ? std::next(guess) : door.guesses.erase(guess);
        }
    }
    REQUIRE(wrong.size() > 100);
    std::ptrdiff_t most_ahead = 0;
    for (auto first = wrong.begin(); first != wrong.end(); ++first) {
        for (auto last = first; last != wrong.end(); ++last) {
            most_ahead =
                std::max(most_ahead, 1 + (last - first) - (*last - *first) / guess_interval);
        }
    }
    CHECK(most_ahead == free_guesses);
}

}  // namespace ecsd::test::guess_limiter_test
