#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

namespace bench {

/// The writes of samples/realm.fbs: 20,000 monsters and 200 players on a square of 4 km, with
/// 10,000 items in nested bags. Each system is a client of its own, and waits for its replies.
/// The example's programs keep real time. This can play an hour in minutes.
class Realm {
public:
    static constexpr std::uint64_t ticks_a_second = 30;

    /// Defines and fills an empty world.
    explicit Realm(const std::string& address);

    /// Everything moves. Ten times a second monsters pick a player and steer, and once a second
    /// they strike. Each second has five trades, a login and a leaderboard.
    void tick();
    void trade();

    const std::vector<ecsd::Entity>& monsters() const { return monsters_; }
    /// The first trade's. It is null until then.
    ecsd::Entity traded_item() const { return traded_item_; }

private:
    std::vector<ecsd::Entity> spawn_movers(std::size_t count, float speed);
    void spawn_players();
    void spawn_items();
    void each_second();
    std::size_t pick(std::size_t count) { return random_() % count; }

    ecsd::Client mover_;
    ecsd::Client brains_;
    ecsd::Client gateway_;
    // NOLINTNEXTLINE(bugprone-random-generator-seed): each run has the same load.
    std::mt19937_64 random_{1};
    std::uint64_t ticks_ = 0;
    std::vector<ecsd::Entity> monsters_;
    std::vector<ecsd::Entity> players_;
    /// Each player's innermost.
    std::vector<ecsd::Entity> bags_;
    std::vector<ecsd::Entity> items_;
    /// For each item, its player's index.
    std::vector<std::size_t> owners_;
    ecsd::Entity traded_item_;
};

}  // namespace bench
