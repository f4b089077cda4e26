#pragma once

#include <cstddef>
#include <string>

#include "bench/harness/programs.hpp"
#include "bench/harness/timing.hpp"
#include "bench/workloads/ground.hpp"
#include "support/daemon/process.hpp"

namespace bench {

/// Runs nearest_peer.py, in which the first `seekers` of a ground each find their nearest.
class ScipyNearest {
public:
    ScipyNearest(Program scipy, Ground ground, std::size_t seekers, float radius);

    /// Finds the fastest size of a leaf, and says what it is.
    std::string tune();
    /// Checks the answers.
    Seconds move_and_seek();

private:
    Program scipy_;
    Ground ground_;
    std::size_t seekers_;
    float radius_;
    ecsd::test::TemporaryDirectory directory_;
    std::string bodies_file_;
    int leaf_size_ = 16;
};

}  // namespace bench
