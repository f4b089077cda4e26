// Moves a crowd one step. First run `ecsctl define samples/game.fbs`.
#include <iostream>

#include <game_generated.h>

#include <ecsd/client.hpp>

using game::Position, game::Velocity;

int main() try {
    auto world = ecsd::connect({.name = "mover"}).value();
    const auto crowd = world.spawn(100'000, {Position{0, 0, 0}, Velocity{1, 0, 2}}).value();

    auto rows = world.query<Position, Velocity>({.without = {"Static"}}).value();
    for (auto [entity, p, v] : rows) {
        p = {p.x() + v.x(), p.y() + v.y(), p.z() + v.z()};
    }
    world.set<Position>(rows).value();

    std::cout << "z = " << world.get<Position>(crowd[0]).value().z() << '\n';
} catch (const ecsd::Exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
