#pragma once

#include <cstdint>

#include "simulation/trace.hpp"

namespace ecsd::test::simulation {

enum class Layout : std::uint8_t { alone, with_replica, cluster };

/// Runs servers, their clients and their faults, as the trace's seed decides. Fails the test at
/// the first broken promise.
void simulate(Trace& trace, Layout layout);

}  // namespace ecsd::test::simulation
