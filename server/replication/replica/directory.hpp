#pragma once

#include <cstdint>
#include <string>

#include <ecsd/result.hpp>

#include "journal/disk/disk.hpp"
#include "replication/messages.hpp"

// What a replica does to its directory, beyond keeping a journal there. Any of it may throw
// `DiskError`.
//
// A seed is fetched as `unfinished-seed-N`, and is renamed `seed-N` once it is whole and synced.
// Until then the directory has what it had. From then on, the seed replaces that, even after a
// crash.

namespace ecsd::replication {

std::string seed_name(std::uint64_t index);

/// Goes on with what a crash has cut short, and says whether there is a world. It changes nothing
/// in a directory that is not a replica's, and refuses one whose world is not its leader's.
Result<bool> prepare_directory(journal::Disk& disk);

/// Removes all seeds, finished or not.
void remove_seeds(journal::Disk& disk);

/// For a directory that has no world. The seed's snapshot, if it has one, must have its name.
void claim_directory(journal::Disk& disk, const Seed& seed);

/// Makes `seed-N` the only snapshot, with no journal. Nothing else may be using the directory.
void install_seed(journal::Disk& disk, std::uint64_t index);

/// From now on `prepare_directory` refuses it.
void condemn_directory(journal::Disk& disk);

}  // namespace ecsd::replication
