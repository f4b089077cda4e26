#pragma once

#include <cstdint>
#include <vector>

#include "characters.hpp"

namespace trails {

/// The trail system. A character that is `distance` from its last sample gets a new point, and
/// keeps the newest `length`. No trail is ever read, and every kind takes the same push.
/// A collection is always journaled, so it gets a point now and then, and not at every tick.
inline void extend_trails(ecsd::Batch& batch, Characters& characters, const Kind& kind,
                          float distance, std::uint32_t length) {
    std::vector<ecsd::Entity> entities;
    std::vector<game::Position> points;
    for (auto [entity, position, offset, last_sample] : characters) {
        const float x = position.x() - last_sample.position().x();
        const float z = position.z() - last_sample.position().z();
        if (x * x + z * z >= distance * distance) {
            entities.push_back(entity);
            points.push_back(position);
            last_sample = {position};
        }
    }
    constexpr auto skip = ecsd::IfUnable::skip;
    batch.push_each(entities, kind.trail, points, {.keep = length, .if_unable = skip});
    batch.set(entities, ecsd::Column::field(ecsd::type<game::LastSample>, "position", points),
              skip);
}

}  // namespace trails
