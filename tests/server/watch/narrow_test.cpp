// Which watches a change makes the server look at.

#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "server/watch/game.hpp"

namespace ecsd::test::narrow_test {

using namespace watching;
using model::Handles;

/// Far from all others, with a bag that has a coin in it.
struct Player {
    Player(Game& game, std::int32_t its_number)
        : number(its_number),
          body(game.spawn({place(), holding(Game::account, number)})),
          bag(game.spawn({holding(Game::inside, body)})),
          coin(game.spawn({holding(Game::inside, bag)})) {}

    model::Column place(float aside = 0) const {
        return at(1000 * static_cast<float>(number) + aside, 0);
    }

    std::int32_t number;
    Entity body;
    Entity bag;
    Entity coin;
};

model::Target target_for(const std::string& kind, const Player& player) {
    const Parameters me{{"me", player.body}};
    const std::map<std::string, model::Target> targets{
        {"list", Handles{player.body, player.bag}},
        {"key", where("Account.id == $id", {{"id", player.number}})},
        {"keys", where("Account.id in ($id, -1)", {{"id", player.number}})},
        {"relation", where("Inside.parent == $me", me)},
        {"under", where("under(Inside.parent, $me)", me)},
        {"region", around(player.body, 100).target}};
    return targets.at(kind);
}

TEST_CASE("a small write makes only the watches that it concerns look") {
    const std::string kind = GENERATE("list", "key", "keys", "relation", "under", "region");
    CAPTURE(kind);
    Game game;
    Watcher watcher(game);
    std::vector<Player> players;
    std::vector<Watch> watches;
    for (std::uint32_t id = 0; id < 20; ++id) {
        players.emplace_back(game, static_cast<std::int32_t>(id));
        watches.push_back({id, target_for(kind, players.back()), {.others = true}});
    }
    const Player loner(game, 100);
    watcher.run({watches.begin(), watches.end()});
    watcher.catch_up();

    CHECK(game.looks_after({put(loner.body, loner.place(1))}) == 0);
    CHECK(game.looks_after({put(loner.body, holding(Game::account, 101))}) == 0);
    CHECK(game.looks_after({put(loner.coin, holding(Game::inside, loner.body))}) == 0);
    CHECK(game.looks_after({model::Remove{Handles{loner.coin}, {Game::inside}}}) == 0);
    CHECK(game.looks_after({model::Spawn{3, {loner.place()}}}) == 0);
    CHECK(game.looks_after({despawn(loner.body)}) == 0);
    // It is in a square that a region touches, but outside the region's box.
    CHECK(game.looks_after({model::Spawn{1, {players[0].place(110)}}}) == 0);

    const Player& hero = players[7];
    const model::Set hurt{Handles{hero.body, hero.bag}, {holding(Game::health, 1)}};
    for (const Command& change : Request{hurt, despawn(hero.body)}) {
        CHECK(game.looks_after({change}) == 1);
        CHECK(watcher.update().id == 7);
        CHECK(watcher.mirrors[7].rows == watcher.query(watches[7]));
    }
}

TEST_CASE("things that stand still enter and leave a region as its centre moves or goes") {
    Game game;
    const Entity me = game.spawn({at(0, 0)});
    game.spawn({at(5, 0)});
    const Entity distant = game.spawn({at(500, 0)});
    Watcher watcher(game);
    Watch watch = around(me, 10);
    // So the centre is no member.
    std::get<model::Filter>(watch.target).condition += " and @entity != $me";
    watcher.run({watch});
    CHECK(watcher.update().summary() == "reset; Entered 1v1");

    game.write({put(me, at(495, 0))});
    CHECK(watcher.update().summary() == "Unmatched 1v1; Entered 2v1");
    CHECK(game.looks_after({model::Spawn{1, {at(1, 0)}}}) == 0);
    game.write({put(me, at(std::numeric_limits<float>::quiet_NaN(), 0))});
    CHECK(watcher.update().summary() == "Unmatched 2v1");
    game.write({put(me, at(-9, 0))});
    CHECK(watcher.catch_up().empty());
    game.write({model::Spawn{1, {at(-9, 9)}}});
    CHECK(watcher.update().summary() == "Entered 4v1");
    game.write({model::Despawn{Handles{distant, me}}});
    CHECK(watcher.update().summary() == "Unmatched 4v1");
    // One of them takes the centre's slot.
    game.spawn(2, {at(-9, 0)});
    CHECK(watcher.catch_up().empty());
    CHECK(game.looks_after({model::Spawn{1, {at(-9, 0)}}}) == 0);
}

TEST_CASE("a write just outside a region's circle is not looked at, and one on its edge is") {
    Game game;
    const Entity me = game.spawn({at(0, 0)});
    const Entity other = game.spawn({at(50, 50)});
    Watcher watcher(game);
    watcher.run({Watch{1, where("distance(Position, $me->Position) <= 10", {{"me", me}})}});
    watcher.update();
    CHECK(game.looks_after({put(other, at(8, -8))}) == 0);
    game.write({put(other, at(6, -8))});
    CHECK(watcher.update().summary() == "Entered 1v1");
}

TEST_CASE("a region follows whichever entity a handle leads to, even while it is empty") {
    Game game;
    const Entity first = game.spawn({at(0, 0)});
    const Entity second = game.spawn({at(100, 0)});
    const Entity me = game.spawn({holding(Game::aim, first)});
    game.spawn({at(200, 0), {Game::npc}});
    Watcher watcher(game);
    auto filter = where("distance(Position, $me->Target.entity->Position) < 10", {{"me", me}});
    filter.all_of = {Game::npc};
    watcher.run({Watch{1, filter}});
    watcher.update();
    CHECK(game.looks_after({put(me, holding(Game::aim, second))}) == 1);
    CHECK(game.looks_after({put(first, at(200, 0))}) == 0);
    game.write({put(second, at(200, 0))});
    CHECK(watcher.update().summary() == "Entered 3v1");
}

TEST_CASE("a watch with `under` follows the entities between its top and its matches") {
    const std::string test = GENERATE("Score.xp > 0", "Target.entity->Health.hp > 0");
    Game game;
    const Player player(game, 0);
    const Entity patron = game.spawn({holding(Game::health, 1)});
    Watcher watcher(game);
    watcher.run({Watch{1, where("under(Inside.parent, $me) and " + test, {{"me", player.body}})}});
    watcher.update();

    const Entity gem = game.spawn(
        {holding(Game::inside, player.coin), holding(Game::score, 1), holding(Game::aim, patron)});
    CHECK(watcher.update().summary() == "Entered 4v1");
    game.write({put(player.bag, holding(Game::inside, patron))});
    CHECK(watcher.update().summary() == "Unmatched 4v1");
    game.write({put(player.bag, holding(Game::inside, player.body))});
    CHECK(watcher.update().summary() == "Entered 4v1");
    game.write({test.starts_with("Score") ? put(gem, holding(Game::score, 0))
                                          : put(patron, holding(Game::health, 0))});
    CHECK(watcher.update().summary() == "Unmatched 4v1");
}

TEST_CASE("a region is narrow for as long as there is a spatial index") {
    Game game;
    const Entity me = game.spawn({at(0, 0)});
    Watcher watcher(game);
    watcher.run({around(me, 10)});
    watcher.update();
    for (const bool has_index : {false, true}) {
        game.write({with_attributes(Game::position, has_index)});
        CHECK(watcher.update().summary().empty());
        CHECK(game.looks_after({model::Spawn{1, {at(500, 0)}}}) == (has_index ? 0 : 1));
    }
}

TEST_CASE("a watch stays right as a crowd gathers and scatters") {
    const bool is_region = GENERATE(true, false);
    Game game;
    const Entity me = game.spawn({at(0, 0)});
    const Entity stranger = game.spawn({at(9000, 0)});
    Watcher watcher(game);
    const Watch watch{
        1, is_region ? around(me, 10).target : where("under(Inside.parent, $me)", {{"me", me}})};
    watcher.run({watch});
    watcher.update();
    const auto& rows = watcher.mirrors[1].rows;
    const std::vector near{at(1, 1), holding(Game::inside, me)};
    const std::vector far{at(9000, 0), holding(Game::inside, stranger)};

    Handles crowd;
    constexpr auto many = watch::Interests::most_indexed + 1;
    constexpr auto very_many = watch::SlotSet::most_listed + 1;
    for (const std::size_t size : {many - 9, many, very_many, many, many - 9}) {
        CAPTURE(size);
        if (size > crowd.size()) {
            const auto comers = game.spawn(static_cast<std::uint32_t>(size - crowd.size()), near);
            crowd.insert(crowd.end(), comers.begin(), comers.end());
        } else {
            game.write({model::Set{Handles(&crowd[size], crowd.data() + crowd.size()), far}});
            crowd.resize(size);
        }
        CHECK(!watcher.update().reset);
        CHECK(rows.size() == size + (is_region ? 1 : 0));
        CHECK(game.looks_after({model::Spawn{1, far}}) == (size < many ? 0 : 1));

        game.write({despawn(crowd.front())});
        CHECK(watcher.update().summary() == "Despawned " + to_string(crowd.front()));
        crowd.front() = game.spawn(near);
        CHECK(watcher.update().summary() == "Entered " + to_string(crowd.front()));
    }
    CHECK(rows == watcher.query(watch));
}

TEST_CASE("regions of more sizes than the index of watches holds are all woken") {
    Game game;
    const Entity me = game.spawn({at(0, 0)});
    Request watches;
    for (std::uint32_t id = 0; id < watch::Interests::most_probes + 2; ++id) {
        watches.emplace_back(around(me, std::ldexp(1.0F, static_cast<int>(id) - 4), id));
    }
    Watcher watcher(game);
    watcher.run(watches);
    watcher.catch_up();
    CHECK(game.looks_after({model::Spawn{1, {at(1e30F, 0)}}}) == 2);
    game.spawn({at(0, 0)});
    CHECK(watcher.catch_up().size() == watches.size());
}

}  // namespace ecsd::test::narrow_test
