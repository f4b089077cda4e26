#pragma once

#include <cstdint>

#include "commands/store.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/ledger.hpp"

namespace ecsd::journal {

/// Writes a store as it is at `ledger`'s record, and syncs the file. The world goes in as the
/// operations that would build it, so it is loaded by the code that replays the journal.
void write_snapshot(File& file, const commands::Store& store, const Ledger& ledger, Id lineage,
                    std::uint64_t salt);

/// Replaces a store's world. After an error the store holds part of one, and needs a `reset`.
Result<Ledger> load_snapshot(const StoredFile& snapshot, commands::Store& store);

/// Reads only the start of the file.
Result<Ledger> read_snapshot_ledger(const StoredFile& snapshot);

/// The mark that a kept snapshot stands for, given the ledger in it.
MarkInfo kept_mark(const StoredFile& snapshot, const Ledger& ledger);

/// Checks every checksum, and that the file is whole.
Result<void> check_snapshot(const StoredFile& snapshot);

}  // namespace ecsd::journal
