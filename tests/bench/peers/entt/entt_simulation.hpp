#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "bench/peers/simulation.hpp"

namespace bench {

const char* entt_version();

/// Where a registry gets its memory.
enum class EnttMemory : std::uint8_t { heap, huge_pages };

/// An EnTT registry in this process.
std::unique_ptr<Simulation> start_entt(std::size_t entities, EnttMemory memory);

}  // namespace bench
