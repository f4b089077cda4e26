#include "healer.hpp"

#include <ecsd/client.hpp>

struct Health {
    int hp;
    int max;
};

int heal(const char* name) {
    auto world = ecsd::connect({.name = "healer"}).value();
    const auto before = world.get<Health>(name).value();
    world.set(name, Health{before.max, before.max}).value();
    return before.hp;
}
