#pragma once

#include <cstddef>
#include <cstdint>

#include <ecsd/component.hpp>

#include "types/component_index.hpp"

namespace ecsd::watch {

/// Something about an entity that can change: one of these three, or a component.
enum class Aspect : std::uint32_t { existence, name, ttl, first_component };

constexpr std::size_t place_of(Aspect aspect) {
    return static_cast<std::size_t>(aspect);
}

constexpr Aspect aspect_of(ComponentId component) {
    return Aspect{index_of(component) + static_cast<std::uint32_t>(Aspect::first_component)};
}

constexpr ComponentId component_of(Aspect aspect) {
    return ComponentId{static_cast<std::uint32_t>(aspect) -
                       static_cast<std::uint32_t>(Aspect::first_component)};
}

}  // namespace ecsd::watch
