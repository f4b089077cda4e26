#pragma once

#include <chrono>
#include <cstdint>

#include "commands/store.hpp"
#include "journal/environment.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/ledger.hpp"
#include "journal/inventory.hpp"
#include "journal/samples/sample_recovery.hpp"

namespace ecsd::journal {

/// A leader makes its journal's records, and a replica copies them.
enum class Role : std::uint8_t { leader, replica };

struct Recovered {
    Manifest manifest;
    Ledger ledger;
    Inventory inventory;
    /// Clients may hold handles that are not in the journal.
    bool may_have_lost_handles = false;
    /// What was trimmed may have been synced and then damaged, and so may have held a ceiling.
    bool may_have_lost_ceiling = false;
    std::chrono::steady_clock::duration replay_time{};
    RecoveredSamples samples{};
};

/// Rebuilds a directory's world from its newest good snapshot and the records after it, or makes a
/// new world in a directory that is empty. Only when that has worked does it write: it trims a
/// torn tail, sets damaged snapshots aside, and syncs all that it has read.
///
/// It refuses the directory of the other role, and makes no world for a replica.
Result<Recovered> recover(const Environment& environment, commands::Store& store,
                          Role role = Role::leader);

}  // namespace ecsd::journal
