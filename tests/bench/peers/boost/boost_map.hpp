#pragma once

#include <string>

#include "bench/workloads/map_trial.hpp"

namespace bench {

std::string boost_version();

/// `time_map` for `boost::unordered_flat_map`.
MapTimes time_boost_map(const MapKeys& keys, bool reserve);

}  // namespace bench
