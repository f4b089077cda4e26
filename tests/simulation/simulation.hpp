#pragma once

#include <cstdint>

#include "simulation/trace.hpp"

namespace ecsd::test::simulation {

enum class Replicas : std::uint8_t { none, one };

/// Runs one server, its clients and their faults, as the trace's seed decides. Fails the test at
/// the first broken promise.
void simulate(Trace& trace, Replicas replicas = Replicas::none);

}  // namespace ecsd::test::simulation
