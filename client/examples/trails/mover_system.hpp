#pragma once

#include <cstdint>

#include "characters.hpp"
#include "noise.hpp"

namespace trails {

/// A point in the box from -50 to 50 on X and Z. A path depends on ticks, and not on the clock.
inline game::Position position_at(const Noise& noise, game::NoiseOffset offset,
                                  std::uint64_t tick) {
    constexpr double half_box = 50;
    constexpr double noise_per_tick = 1.0 / 600;
    // Each axis follows a line of its own through the noise.
    const double line = offset.value();
    const double along = line + static_cast<double>(tick) * noise_per_tick;
    return {static_cast<float>(half_box * noise(along, line)), 0,
            static_cast<float>(half_box * noise(line, along + 100))};
}

/// The mover system. It changes the rows in place, so the systems after it see the new positions.
/// The schema has them sampled, so writing them at every tick costs the journal next to nothing.
inline void move_characters(ecsd::Batch& batch, Characters& characters, const Noise& noise,
                            std::uint64_t tick) {
    for (auto [entity, position, offset, last_sample] : characters) {
        position = position_at(noise, offset, tick);
    }
    // Another client may have despawned a character since it was read.
    batch.set<game::Position>(characters, ecsd::IfUnable::skip);
}

}  // namespace trails
