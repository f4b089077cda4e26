#pragma once

#include <chrono>
#include <cstdint>

#include "base/protocol_limits.hpp"

namespace ecsd::journal {

enum class SyncMode : std::uint8_t { always, interval, never };

/// docs/reference/durability.md explains each, and gives the flags.
struct Settings {
    SyncMode sync = SyncMode::always;
    /// No request runs while this much is not yet synced. At half of it a sync starts, in any mode.
    std::uint64_t max_unsynced_bytes = 64 * mebibyte;
    /// A segment ends with the record that takes it past this.
    std::uint64_t segment_bytes = 64 * mebibyte;
    /// A segment that has ended is compressed if it is at least this long.
    std::uint64_t least_compressed_bytes = 64 * kibibyte;
    /// Space is reserved this far ahead.
    std::uint64_t reserve_bytes = 8 * mebibyte;

    /// The least that is set aside for when the disk is full.
    std::uint64_t spare_bytes = mebibyte;
    /// The oldest history goes when the disk has less than this free, beside room for a snapshot.
    std::uint64_t headroom_bytes = 256 * mebibyte;

    /// A snapshot is due when the journal has grown by this much and by the last snapshot's size,
    /// or when the world has changed and the last is this old.
    std::uint64_t snapshot_bytes = 256 * mebibyte;
    std::chrono::seconds snapshot_age = std::chrono::hours(1);
    /// A checkpoint is due when the changes since the last would take this long to replay.
    std::chrono::microseconds replay_time = std::chrono::seconds(2);

    /// The oldest history goes when all of it takes more than this, or when it is older than that.
    std::uint64_t retain_bytes = 4 * gibibyte;
    std::chrono::seconds retain_age = std::chrono::days(7);
    /// Samples have this much beside that.
    std::uint64_t retain_sample_bytes = 2 * gibibyte;

    /// How far above the highest generation a ceiling is set. After a crash that may have lost
    /// handles, new ones start at the ceiling, so a world can bear 2^31 / this many such crashes.
    std::uint32_t generation_step = 16'384;
};

}  // namespace ecsd::journal
