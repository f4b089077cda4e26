#pragma once

#include <string>
#include <vector>

#include "bench/harness/scenario.hpp"

namespace bench {

struct ReferenceChoice {
    std::string valkey = "valkey-server";
    std::string redis = "redis-server";
    /// By name.
    std::vector<std::string> left_out;
};

/// Gives the session the programs that are present, and lists every reference in its report.
void find_references(const ReferenceChoice& choice, Session& session);

}  // namespace bench
