// Keeps an EnTT registry in step with a world, until every player has fallen. First run
// `ecsctl define samples/game.fbs` and `ecsctl import samples/village.jsonl`.
#include <chrono>
#include <iostream>
#include <optional>

#include <entt/entity/registry.hpp>
#include <game_generated.h>

#include <ecsd/client.hpp>
#include <ecsd/flat_hash_map.hpp>

namespace {

using game::Health, game::Position;
using namespace std::chrono_literals;

struct Player {};

/// Owns the registry's entities that stand for the world's. The game may add its own beside them.
class Bridge {
public:
    explicit Bridge(entt::registry& registry) : registry_(registry) {}

    ecsd::Watch follow(ecsd::Client& world) {
        return world
            .watch<Position, std::optional<Health>, std::optional<game::Player>>(
                {}, {.reset = [this] { clear(); },
                     .removed = [this](ecsd::Entity entity, auto...) { remove(entity); },
                     .added = [this](auto... row) { add(row...); },
                     .changed = [this](auto... row) { change(row...); }})
            .value();
    }

private:
    void clear() {
        for (const auto& [remote, local] : locals_) {
            registry_.destroy(local);
        }
        locals_.clear();
    }

    void remove(ecsd::Entity entity) {
        registry_.destroy(locals_[entity]);
        locals_.erase(entity);
    }

    void add(ecsd::Entity entity, const Position& position, Health* health, bool is_player) {
        locals_[entity] = registry_.create();
        change(entity, &position, health, is_player);
    }

    /// What is empty has not changed. A null `*health` has been taken off.
    void change(ecsd::Entity entity, const Position* position, std::optional<Health*> health,
                std::optional<bool> is_player) {
        const entt::entity local = locals_[entity];
        if (position != nullptr) {
            registry_.emplace_or_replace<Position>(local, *position);
        }
        if (health && *health != nullptr) {
            registry_.emplace_or_replace<Health>(local, **health);
        } else if (health) {
            registry_.remove<Health>(local);
        }
        if (is_player && *is_player) {
            registry_.emplace_or_replace<Player>(local);
        } else if (is_player) {
            registry_.remove<Player>(local);
        }
    }

    entt::registry& registry_;
    ecsd::FlatHashMap<ecsd::Entity, entt::entity> locals_;
};

/// An ordinary EnTT system, which knows nothing of ecsd. False once no player is standing.
bool report(const entt::registry& registry) {
    int standing = 0;
    std::cout << registry.view<Position>().size() << " entities";
    for (const auto [entity, at, health] : registry.view<Player, Position, Health>().each()) {
        std::cout << "; a player at x = " << at.x() << " has " << health.hp() << " hp";
        standing += health.hp() > 0 ? 1 : 0;
    }
    std::cout << '\n' << std::flush;
    return standing != 0;
}

}  // namespace

int main() try {
    auto world = ecsd::connect({.name = "entt"}).value();
    entt::registry registry;
    Bridge bridge(registry);
    const ecsd::Watch watch = bridge.follow(world);

    // A game polls once a frame, with no wait. Between polls the registry shows one moment.
    while (world.poll(1s).value() == 0 || report(registry)) {
    }
} catch (const ecsd::Exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
