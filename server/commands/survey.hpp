#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "commands/limits.hpp"
#include "commands/request.hpp"
#include "world/growth.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

/// What a request's commands show before any of them runs.
struct Survey {
    std::size_t spawns = 0;
    bool gives_ttls = false;
    /// It takes something away, and does nothing else but check expectations.
    bool only_takes_away = false;
    /// What it may add to the world.
    world::Growth growth;

    /// Refuses spawns that cannot fit, with nothing allocated. `index` says which was too many.
    static Result<Survey> of(const Request& request, const world::World& world,
                             const Limits& limits, const memory::MemoryLimit& memory,
                             std::optional<std::uint32_t>& index);
};

}  // namespace ecsd::commands
