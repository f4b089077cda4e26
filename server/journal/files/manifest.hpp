#pragma once

#include <cstdint>
#include <optional>

#include "journal/files/format.hpp"

namespace ecsd::journal {

/// The small file that says which world a directory holds.
struct Manifest {
    /// In the header of each of the directory's files.
    Id lineage;
    Id world;
    /// Where a fork, repair or backup came from. Zero for an original.
    Id parent;
    WorldPosition parent_position;
    WallTime created;
    /// The journal reaches at least to this record. If it ends there, it was stopped cleanly.
    std::uint64_t sealed_index = 0;
    /// A backup becomes a new world when it is first opened for writing.
    bool is_backup = false;
    /// The journal reaches to this record too. It is raised into each new segment before any of
    /// that is acknowledged, so that a missing segment cannot pass for a shorter journal.
    std::uint64_t synced_index = 0;
    /// The journal is a copy of another server's, so nothing here may add to it.
    bool is_replica = false;

    /// The whole file.
    ByteWriter encode() const;

    /// Nothing if the file is damaged.
    static std::optional<Manifest> read(const std::shared_ptr<File>& file);

    /// Replaces the directory's manifest, atomically and durably.
    void write(Disk& disk) const;
};

}  // namespace ecsd::journal
