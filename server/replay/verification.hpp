#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/player.hpp"

namespace ecsd::replay {

struct Verification {
    /// Each names a file.
    std::vector<std::string> damage;
    /// What a crash leaves behind, and the next start trims. It is not damage.
    std::optional<std::string> torn_tail;

    std::size_t segments = 0;
    std::uint64_t records = 0;
    std::size_t snapshots = 0;
    /// The others have no journal before them.
    std::size_t snapshots_reproduced = 0;
};

/// Checks every checksum, replays every record, and compares the world with each snapshot that it
/// comes to. Damage does not stop it: it goes on from the next intact record or snapshot.
///
/// With `since` it starts from the snapshot at or before that moment. If it finds no damage, it
/// leaves the player at `until`, or else at the end.
Result<Verification> verify(Player& player, std::optional<Sequence> since,
                            std::optional<Sequence> until);

}  // namespace ecsd::replay
