#include "http/places.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iterator>
#include <list>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "support/catch.hpp"

namespace ecsd::test::places_test {

using http::Clock;
using http::Place;
using std::chrono::seconds;

constexpr std::size_t max_places = 8;
constexpr std::size_t max_bytes = 100;
constexpr Clock::time_point start;

struct Visitor : Place {
    bool lost = false;
};

struct Hall {
    Visitor& enter(const std::string& party,
                   std::optional<Clock::time_point> deadline = start + seconds(5)) {
        Visitor& visitor = visitors.emplace_back();
        visitor.party = party;
        visitor.deadline = deadline;
        visitor.on_loss = [&visitor] {
            REQUIRE_FALSE(visitor.lost);
            visitor.lost = true;
        };
        places.enter(visitor);
        return visitor;
    }

    bool grow(Visitor& visitor, std::size_t bytes) {
        visitor.bytes += bytes;
        return places.make_room_for(visitor);
    }

    std::list<Visitor> visitors;
    http::Places places{max_places, max_bytes};
};

TEST_CASE("a crowd displaces its own oldest members and not an earlier visitor") {
    Hall hall;
    const Visitor& visitor = hall.enter("visitor");
    for (int i = 0; i < 100; ++i) {
        hall.enter("crowd");
    }
    CHECK_FALSE(visitor.lost);
    CHECK(std::cmp_equal(std::ranges::count(hall.visitors, false, &Visitor::lost), max_places));
    hall.visitors.pop_front();
    CHECK(std::ranges::is_partitioned(hall.visitors, &Visitor::lost));
}

TEST_CASE(
    "memory is taken back from the party that holds most and only from places that hold some") {
    Hall hall;
    const Visitor& idle = hall.enter("crowd");
    Visitor& visitor = hall.enter("visitor");
    Visitor& first = hall.enter("crowd");
    Visitor& second = hall.enter("crowd");
    CHECK(hall.grow(visitor, 40));
    CHECK(hall.grow(first, 30));
    CHECK(hall.grow(second, 30));
    CHECK_FALSE(first.lost);
    CHECK(hall.grow(second, 1));
    CHECK(first.lost);
    CHECK_FALSE((idle.lost || visitor.lost || second.lost));
}

TEST_CASE("a place is lost at its deadline and never while it has none") {
    Hall hall;
    const Visitor& waited_for = hall.enter("visitor");
    const Visitor& served = hall.enter("visitor", std::nullopt);
    hall.places.drop_overdue(start + seconds(4));
    CHECK_FALSE(waited_for.lost);
    hall.places.drop_overdue(start + seconds(5));
    CHECK(waited_for.lost);
    CHECK_FALSE(served.lost);
}

TEST_CASE("places and bytes stay within their limits and none is lost without need") {
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    Hall hall;
    const auto held = [&] {
        std::size_t bytes = 0;
        for (const Visitor& visitor : hall.visitors) {
            bytes += visitor.bytes;
        }
        return bytes;
    };
    for (int step = 0; step < 2000; ++step) {
        bool was_short = false;
        if (const auto action = random() % 8; action < 3 || hall.visitors.empty()) {
            was_short = hall.visitors.size() == max_places;
            hall.enter(std::to_string(random() % 3));
        } else if (const auto chosen = std::next(hall.visitors.begin(),
                                                 static_cast<int>(random() % hall.visitors.size()));
                   action == 3) {
            hall.places.leave(*chosen);
            hall.visitors.erase(chosen);
        } else if (action == 4) {
            chosen->deadline.reset();
        } else {
            const std::size_t bytes = random() % 40;
            was_short = held() + bytes > max_bytes;
            if (!hall.grow(*chosen, bytes)) {
                chosen->bytes = 0;
            }
            REQUIRE_FALSE(chosen->lost);
        }
        std::erase_if(hall.visitors, [&](const Visitor& visitor) {
            REQUIRE((!visitor.lost || (was_short && visitor.deadline)));
            return visitor.lost;
        });
        REQUIRE(hall.visitors.size() <= max_places);
        REQUIRE(held() <= max_bytes);
    }
}

}  // namespace ecsd::test::places_test
