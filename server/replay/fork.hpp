#pragma once

#include <filesystem>

#include "commands/store.hpp"
#include "journal/files/ledger.hpp"

namespace ecsd::replay {

/// Refuses a `target` that holds anything, or that lies in `source`. It changes nothing, so call it
/// before a long replay.
Result<void> check_target(const std::filesystem::path& source, const std::filesystem::path& target);

/// Makes a new world in `target` from a store as it is at `ledger`'s record. After an error, all
/// that it made is gone again.
Result<void> fork_world(const std::filesystem::path& target, const commands::Store& store,
                        const journal::Ledger& ledger, Id parent);

}  // namespace ecsd::replay
