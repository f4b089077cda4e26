#include <algorithm>
#include <utility>

#include "server/watch/game.hpp"

namespace ecsd::test::rewatch_test {

using namespace watching;
using model::Handles;

/// Entities ten apart, and a watcher of the first two.
struct Street : Game {
    Street() {
        for (int i = 0; i < 5; ++i) {
            row.push_back(spawn({at(static_cast<float>(10 * i), 0)}));
        }
        watcher.run({around(row[0], 15)});
        watcher.update();
    }

    Handles row;
    Watcher watcher{*this};
};

TEST_CASE("other parameters bring only the difference, and then only their own changes") {
    Street street;
    Watcher& watcher = street.watcher;
    CHECK(watcher.run({Rewatch{around(street.row[2], 15)}}).count == 1);
    auto update = watcher.update();
    std::ranges::sort(update.parts.back().rows, {}, &model::Row::entity);
    CHECK(update.summary() == "Unmatched 0v1; Entered 2v1 3v1");
    CHECK(update.descriptions.empty());

    CHECK(street.looks_after({put(street.row[0], at(-1, 0))}) == 0);
    street.write({put(street.row[4], at(30, 0))});
    CHECK(watcher.update().summary() == "Entered 4v1");

    watcher.run({Rewatch{around(street.row[2], 14)}});
    CHECK(watcher.update().summary().empty());
}

TEST_CASE("what changes before and after a Rewatch is merged into its update") {
    Street street;
    const Entity spare = street.spawn({at(1, 0)});
    street.watcher.update();
    street.write({put(street.row[1], at(11, 0))});
    street.watcher.run({Rewatch{around(street.row[4], 1)}, Rewatch{around(street.row[1], 1)}});
    street.write({despawn(spare)});
    CHECK(street.watcher.update().summary() == "Despawned 5v1; Unmatched 0v1; Changed 1v1");
}

TEST_CASE("a Rewatch waits for the window, and may follow its Watch in one request") {
    Street street;
    Watch watch = around(street.row[0], 1, 2);
    watch.window = 1;
    street.watcher.run({watch, Rewatch{around(street.row[3], 1, 2)}});
    CHECK(street.watcher.update().summary() == "reset; Entered 3v1");
    street.watcher.run({Rewatch{watch}});
    CHECK(street.watcher.catch_up().empty());
    street.watcher.send(encode_taken(2, 1));
    CHECK(street.watcher.update().summary() == "Unmatched 3v1; Entered 0v1");
}

TEST_CASE("a Rewatch looks names up again") {
    Street street;
    const Watch watch{2, where("distance(Position, $me->Position) < 1", {{"me", "hero"}})};
    street.write({model::Rename{Handles{street.row[3]}, {"hero"}}});
    street.watcher.run({watch});
    street.watcher.update();
    street.write({model::Rename{Handles{street.row[3], street.row[4]}, {"", "hero"}}});
    CHECK(street.watcher.catch_up().empty());
    street.watcher.run({Rewatch{watch}});
    CHECK(street.watcher.update().summary() == "Unmatched 3v1; Entered 4v1");
}

TEST_CASE("a Rewatch that is refused, or finds no watch, changes nothing") {
    Street street;
    Watcher& watcher = street.watcher;
    const auto refusal = [&](Parameters parameters) {
        return watcher.refusal({Rewatch{{1, where("", std::move(parameters))}}});
    };
    CHECK_THAT(refusal({{"me", street.row[3]}}).message, contains("$r"));
    CHECK_THAT(refusal({{"me", street.row[3]}, {"r", "far"}}).message, contains("$r"));
    CHECK(refusal({{"me", "nobody"}, {"r", 1}}).code == ErrorCode::unknown_name);
    const Rewatch elsewhere{around(street.row[3], 1)};
    watcher.refusal({elsewhere, despawn({})});
    CHECK(watcher.run({Rewatch{around(street.row[3], 1, 2)}}).count == 0);
    CHECK(street.writer.run({elsewhere}).count == 0);
    CHECK(watcher.catch_up().empty());

    street.write({put(street.row[4], at(1, 0))});
    CHECK(watcher.update().summary() == "Entered 4v1");
    CHECK(watcher.request({Unwatch{1}, elsewhere}).answers.at(1).count == 0);
    CHECK(street.service.watches.size() == 0);
}

TEST_CASE("after a Rewatch, a resume can go back only to an update for the new parameters") {
    Street street;
    Watcher& watcher = street.watcher;
    const Watch moved = around(street.row[4], 1);
    const Watch too_early = watcher.resumed(moved);
    street.write({put(street.row[2], at(21, 0))});
    watcher.run({Rewatch{moved}});
    watcher.update();
    street.write({put(street.row[4], at(41, 0))});
    watcher.connect();
    const bool is_early = GENERATE(false, true);
    watcher.run({is_early ? too_early : watcher.resumed(moved)});
    CHECK(watcher.update().summary() == (is_early ? "reset; Entered 4v1" : "Changed 4v1"));
}

}  // namespace ecsd::test::rewatch_test
