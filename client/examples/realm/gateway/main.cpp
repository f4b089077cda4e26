// Follows what each player can see, with one watch for each. A real gateway would pass the news on
// to the player's own machine. This one keeps it, and counts it.
#include <chrono>
#include <cstddef>
#include <exception>
#include <iostream>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>

#include <realm_generated.h>

#include <ecsd/client.hpp>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using ecsd::Entity, realm::Player, realm::Position;

constexpr int sight_metres = 100;

struct Viewer {
    std::unordered_map<Entity, Position> in_sight;
    /// How often the player has been told of their own move, since the last report.
    std::size_t views = 0;
    std::optional<ecsd::Watch> watch;
};

using Viewers = std::unordered_map<Entity, Viewer>;

void follow(ecsd::Client& world, Entity player, Viewer& viewer) {
    const ecsd::Filter near{.where = "distance(Position, $me->Position) < $sight",
                            .params = {{"me", player}, {"sight", sight_metres}}};
    auto watch = world.watch<Position>(
        near, {.reset = [&] { viewer.in_sight.clear(); },
               .removed = [&](Entity gone, auto...) { viewer.in_sight.erase(gone); },
               .added = [&](Entity come, Position& at) { viewer.in_sight[come] = at; },
               .changed =
                   [&viewer, player](Entity moved, Position* at) {
                       viewer.in_sight[moved] = *at;
                       viewer.views += moved == player ? 1 : 0;
                   }});
    viewer.watch = std::move(watch).value();
}

void report(Viewers& viewers) {
    std::size_t views = 0;
    std::size_t in_sight = 0;
    for (auto& [player, viewer] : viewers) {
        views += std::exchange(viewer.views, 0);
        in_sight += viewer.in_sight.size();
    }
    std::cout << "gateway: " << viewers.size() << " players, " << views << " views, " << in_sight
              << " in sight\n"
              << std::flush;
}

/// Watches resume by themselves after a restart or a failover.
void serve(ecsd::Client& world, const ecsd::Filter& accounts) {
    Viewers viewers;
    const auto logins = world.watch<Player>(
        accounts, {.reset = [&] { viewers.clear(); },
                   .removed = [&](Entity player, auto...) { viewers.erase(player); },
                   .added = [&](Entity player) { follow(world, player, viewers[player]); }});
    logins.value();

    for (auto due = Clock::now() + 1s;; due += 1s) {
        while (Clock::now() < due) {
            world.poll(10ms).value();
        }
        report(viewers);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "usage: realm_gateway FIRST LAST, the ids of the accounts that it serves\n";
        return 2;
    }
    const ecsd::Filter accounts{
        .where = "Account.id >= $first and Account.id <= $last",
        .params = {{"first", std::stoi(argv[1])}, {"last", std::stoi(argv[2])}}};
    auto world = ecsd::connect({.name = "gateway"}).value();
    for (;; std::this_thread::sleep_for(1s)) {
        try {
            serve(world, accounts);
        } catch (const ecsd::Exception& error) {
            // A cluster that is short of members may refuse a new watch.
            if (error.error().code != ecsd::ErrorCode::too_few_copies) {
                throw;
            }
        }
    }
} catch (const std::exception& error) {
    std::cerr << "gateway: " << error.what() << '\n';
    return 1;
}
