#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/watch/game.hpp"
#include "support/random.hpp"

namespace ecsd::test::watching {

/// Random changes to a small game, and random watches of it. Many of both are about a few heroes.
class GameMoves {
public:
    GameMoves(Random& random, Game& game);

    /// Makes one request, which the game's rules may refuse.
    void play();

    Watch watch(std::uint32_t id);
    Watch with_other_parameters(Watch watch);

    /// Checks the causes and last places in a `Despawned` part.
    void check_despawns(const Watch& watch, const Part& part) const;

private:
    Entity anyone();
    model::Handles several();
    float coordinate();
    model::Column place();
    model::Column column_for(Game::Sample component);
    Parameters parameters_for(const std::string& text);
    model::Spawn newcomers(std::uint32_t count);
    Command small_change();
    Command large_change();
    void look_around();

    Random& random_;
    Game& game_;
    model::Handles living_;
    std::array<Entity, 4> heroes_{};
    /// What the heroes aim at or hold.
    model::Handles retinue_;
    /// The place, parent and target of each entity, as they last were.
    Rows last_rows_;
    /// Those that a request has asked to despawn.
    std::set<Entity> condemned_;
};

}  // namespace ecsd::test::watching
