#pragma once

#include <cstdint>

#include <ecsd/component.hpp>

namespace ecsd {

constexpr std::uint32_t index_of(ComponentId component) {
    return static_cast<std::uint32_t>(component);
}

}  // namespace ecsd
