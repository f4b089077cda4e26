#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <ecsd/component.hpp>

#include "machine.hpp"
#include "peer.hpp"

namespace bench {

/// Starts `ecsd`, and drives it through the public client.
std::unique_ptr<Peer> start_ecsd(std::size_t entities, Durability durability);

struct ReplayTimes {
    Seconds live;
    Seconds replay;
};

/// Loads a new durable world and sets `batches` of 1,000 at random with `depth` in flight. Then
/// runs `ecsd replay` over all of that, and checks its hash.
ReplayTimes write_and_replay(std::size_t entities, std::size_t batches, std::size_t depth,
                             const Cores& cores);

struct MigrationTimes {
    Seconds spawn;
    Seconds migrate;
};

/// Loads a new world in memory, adds a field to Position, and checks every value.
MigrationTimes spawn_and_migrate(std::size_t entities, const Cores& cores);

}  // namespace bench
