#pragma once

#include <ecsd/position.hpp>

namespace ecsd {

/// From the system's source of randomness.
Id random_id();

}  // namespace ecsd
