#include "server/watch/game.hpp"

namespace ecsd::test::ranking_test {

using namespace watching;
using model::Handles;

Watch top(std::int64_t limit, const char* order = "Score.xp desc") {
    return {.target = model::Filter{{Game::score}}, .order = {order}, .limit = limit};
}

TEST_CASE("a leaderboard tells who enters, who is pushed out, and a new order") {
    Game game;
    if (GENERATE(false, true)) {
        game.write({with_attributes(Game::score, false)});
    }
    Watcher watcher(game);
    watcher.run({top(2)});
    CHECK(watcher.update().ranking == Handles{});
    const auto told = [&](const std::string& summary, const Handles& ranking) {
        const auto update = watcher.update();
        return update.summary() == summary && update.ranking == ranking;
    };
    const auto scores = [&](Entity entity, int xp) {
        game.write({put(entity, holding(Game::score, xp))});
    };

    const Entity ann = game.spawn({holding(Game::score, 10)});
    CHECK(told("Entered 0v1", {ann}));
    const Entity bob = game.spawn({holding(Game::score, 20)});
    CHECK(told("Entered 1v1", {bob, ann}));
    // A tie goes to the lower slot.
    const Entity cat = game.spawn({holding(Game::score, 10)});
    scores(bob, 21);
    CHECK(watcher.catch_up().empty());
    scores(cat, 11);
    CHECK(told("Unmatched 0v1; Entered 2v1", {bob, cat}));
    scores(cat, 30);
    CHECK(told("", {cat, bob}));
    scores(bob, 0);
    CHECK(told("Unmatched 1v1; Entered 0v1", {cat, ann}));
    game.write({despawn(cat)});
    CHECK(told("Despawned 2v1; Entered 1v1", {ann, bob}));

    watcher.run({Rewatch{top(2)}});
    CHECK(told("", {ann, bob}));
    watcher.connect();
    watcher.run({watcher.resumed(top(2))});
    CHECK(told("", {ann, bob}));

    watcher.disconnect();
    game.writer.disconnect();
    game.restart();
    watcher.connect();
    watcher.run({watcher.resumed(top(2))});
    CHECK(told("", {ann, bob}));
}

TEST_CASE("the ranking is left out while it stays as it was") {
    Game game;
    const auto entities = game.spawn(2, {holding(Game::score, 1)});
    Watch watch = top(2);
    watch.selection = {{Game::score}};
    Watcher watcher(game);
    watcher.run({watch});
    CHECK(watcher.update().ranking == entities);
    game.write({put(entities[0], holding(Game::score, 2))});
    const auto update = watcher.update();
    CHECK((update.summary() == "Changed 0v1" && !update.ranking));
}

TEST_CASE("a watch's order and limit are checked") {
    Game game;
    const auto refusal = [&](const Watch& watch) { return game.writer.refusal({watch}); };
    constexpr auto most = static_cast<std::int64_t>(max_watch_limit);
    CHECK_THAT(refusal(top(-1)).message, contains("together"));
    CHECK_THAT(refusal(top(3, "")).message, contains("together"));
    CHECK(refusal(top(0)).code == ErrorCode::invalid_argument);
    CHECK(refusal(top(-2)).code == ErrorCode::invalid_argument);
    CHECK(refusal(top(most + 1)).code == ErrorCode::limit_exceeded);
    CHECK_THAT(refusal(top(3, "Score.fame")).message, contains("fame"));
    CHECK_THAT(refusal(top(3, "@ttl")).message, contains("@ttl"));
    CHECK(game.service.watches.size() == 0);
    game.write({top(most)});
}

}  // namespace ecsd::test::ranking_test
