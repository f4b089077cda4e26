#pragma once

#include <cstdint>

#include "simulation/timeline.hpp"
#include "support/fake_disk/fake_disk.hpp"

namespace ecsd::test::simulation {

/// Verifies a directory as `ecsd replay --verify` does, and compares the world at its end, and at
/// one earlier moment, with the model. Gives the sequence number at its end.
std::uint64_t check_replay(Timeline& timeline, const Files& files, Random& random);

/// Serves a directory as `ecsd replay --serve` does, to a client that visits every kept mark and
/// some other moments.
void check_served_past(Trace& trace, Timeline& timeline, const Files& files);

}  // namespace ecsd::test::simulation
