#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <trails_generated.h>

#include "client/cpp/support/game_world.hpp"

namespace ecsd::test {

using game::Enemy;
using game::Health;
using game::Position;
using game::Velocity;

using Inventory = Elements<game::Inventory, std::uint32_t>;
using Items = std::vector<std::uint32_t>;

/// Positions whose `x` is their index.
inline std::vector<Position> numbered_positions(std::size_t count) {
    std::vector<Position> positions(count);
    for (std::size_t i = 0; i < count; ++i) {
        positions[i] = {static_cast<float>(i), 1, 2};
    }
    return positions;
}

inline std::vector<std::string> numbered_names(std::size_t count) {
    std::vector<std::string> names(count);
    for (std::size_t i = 0; i < count; ++i) {
        names[i] = "entity " + std::to_string(i);
    }
    return names;
}

inline std::vector<Position> positions_of(Client& client, const Target& target) {
    std::vector<Position> positions;
    for (const auto [entity, position] : client.get<Position>(target).value()) {
        positions.push_back(position);
    }
    return positions;
}

inline std::vector<Items> items_of(Client& client, const Target& target) {
    std::vector<Items> all;
    for (const auto [entity, items] : client.get<Inventory>(target).value()) {
        all.emplace_back(items.begin(), items.end());
    }
    return all;
}

}  // namespace ecsd::test
