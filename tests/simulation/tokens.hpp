#pragma once

#include <array>

#include "access/rights.hpp"

namespace ecsd::test::simulation {

/// Those that allow all that the workload does: the main token, another with every right, and one
/// that lists what it may write.
const std::array<access::Rights, 3>& players_rights();

/// It reads some components of every kind, and no names.
const access::Rights& onlooker_rights();

}  // namespace ecsd::test::simulation
