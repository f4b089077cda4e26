#pragma once

#include <cstddef>
#include <memory>

#include "bench/peers/simulation.hpp"

namespace bench {

const char* entt_version();

/// An EnTT registry in this process.
std::unique_ptr<Simulation> start_entt(std::size_t entities);

}  // namespace bench
