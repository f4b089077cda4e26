#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "journal/disk/disk.hpp"

namespace ecsd::cluster {

/// What a member keeps in its directory beside the world. Either function may throw `DiskError`.
struct Identity {
    /// It is read as zero from a copy of the file, since a copy has made no promises.
    Id id;
    /// The highest that it has led or followed. Zero until it has learnt of its cluster.
    std::uint64_t term = 0;
    /// The changes up to here were in the directory before it joined, so no leader may cut them.
    Sequence brought{};
    std::string cluster;

    /// Nothing if the directory has no such file.
    static Result<std::optional<Identity>> read(journal::Disk& disk);
    /// Replaces the file, atomically and durably.
    void write(journal::Disk& disk) const;
};

}  // namespace ecsd::cluster
