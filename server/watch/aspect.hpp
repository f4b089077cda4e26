#pragma once

#include <cstdint>
#include <vector>

#include <ecsd/component.hpp>

#include "types/component_index.hpp"
#include "watch/versions.hpp"

namespace ecsd::watch {

/// Something about an entity that can change: one of these three, or a component.
enum class Aspect : std::uint32_t { existence, name, ttl, first_component };

constexpr Aspect aspect_of(ComponentId component) {
    return Aspect{index_of(component) + static_cast<std::uint32_t>(Aspect::first_component)};
}

constexpr ComponentId component_of(Aspect aspect) {
    return ComponentId{static_cast<std::uint32_t>(aspect) -
                       static_cast<std::uint32_t>(Aspect::first_component)};
}

class Watch;

/// The changes to one aspect, for as long as some watch needs them.
struct Track {
    Versions versions;
    /// Not those that select every component.
    std::vector<Watch*> watches;
};

/// By aspect.
using Tracks = std::vector<Track>;

}  // namespace ecsd::watch
