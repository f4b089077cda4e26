#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "commands/store.hpp"
#include "replay/recording.hpp"

namespace ecsd::replay {

struct Salvage {
    /// Of the world that was saved. Its floor is above every handle that the lost part can have
    /// issued.
    journal::Ledger ledger;
    /// The snapshot that it started from, or empty.
    std::string snapshot;
    Sequence start{};

    /// What was found on the way, whether or not it cost anything.
    std::vector<std::string> damage;

    /// The newest moment of which any file tells.
    Sequence newest{};
    /// The journal was stopped cleanly at `newest`, so nothing came after.
    bool is_end_known = false;
    /// Changes that are intact, but may depend on one that is not.
    std::uint64_t stranded_changes = 0;
    std::vector<std::string> lost_marks;
};

/// Builds in `store` the newest world that the files lead to with no gap. It needs no manifest.
Result<Salvage> salvage(const journal::Archive& archive, commands::Store& store);

}  // namespace ecsd::replay
