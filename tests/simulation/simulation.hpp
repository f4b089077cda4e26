#pragma once

#include "simulation/trace.hpp"

namespace ecsd::test::simulation {

/// Runs one server, its clients and their faults, as the trace's seed decides. Fails the test at
/// the first broken promise.
void simulate(Trace& trace);

}  // namespace ecsd::test::simulation
