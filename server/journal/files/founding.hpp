#pragma once

#include "commands/store.hpp"
#include "journal/disk/disk.hpp"
#include "journal/files/ledger.hpp"

namespace ecsd::journal {

/// Makes a new world in a directory that has none, from a store as it is at `ledger`'s record.
/// `parent` is the world that it came from, and may be zero if that is not known.
Result<void> found_world(Disk& disk, const commands::Store& store, const Ledger& ledger, Id parent,
                         WallTime now);

}  // namespace ecsd::journal
