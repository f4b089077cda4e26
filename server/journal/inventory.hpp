#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "format.hpp"
#include "settings.hpp"

namespace ecsd::journal {

/// The segments and snapshots that a running server has, oldest first, and which of them can go.
struct Inventory {
    /// Every start makes a segment, and tools hold all files open. So beyond this many files the
    /// oldest history goes, and a quarter as many since the last snapshot make the next one due.
    static constexpr std::size_t max_files = 4096;

    struct Segment {
        std::uint64_t index;
        std::uint64_t bytes;
    };

    struct Snapshot {
        std::uint64_t index;
        Sequence sequence;
        WallTime time;
        std::uint64_t bytes;
    };

    std::deque<Segment> segments;
    std::deque<Snapshot> snapshots;
    /// The first segment follows an empty world, so replay needs no snapshot to start from.
    bool starts_empty = false;

    std::uint64_t journal_bytes() const;
    std::uint64_t snapshot_bytes() const;

    /// `since` is when the world was made, for the age of a journal that has no snapshot yet.
    bool is_snapshot_due(const Settings& settings, Sequence sequence, WallTime since,
                         WallTime now) const;

    /// Takes out the history that is beyond the limits, and gives its files' names in an order
    /// that is safe to remove them in. Two snapshots always stay, with every record since the
    /// older.
    std::vector<std::string> prune(const Settings& settings, WallTime now);
};

}  // namespace ecsd::journal
