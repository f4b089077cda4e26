#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "journal/files/format.hpp"
#include "journal/files/ledger.hpp"
#include "journal/settings.hpp"

namespace ecsd::journal {

/// The segments and snapshots that a running server has, oldest first, and which of them can go.
///
/// Age is world time, so neither a stop nor a wrong clock makes anything older.
struct Inventory {
    /// Every start makes a segment, and tools hold all files open. So beyond this many files the
    /// oldest history goes, and a quarter as many since the last snapshot make the next one due.
    static constexpr std::size_t max_files = 4096;

    enum class Form : std::uint8_t {
        as_written,
        /// The file is the original or its compressed copy, and `bytes` is the smaller size.
        being_replaced,
        /// It is compressed, or cannot be.
        lasting,
    };

    struct Segment {
        std::uint64_t index;
        std::uint64_t bytes;
        Form form = Form::as_written;
        /// By compression, since this server started.
        std::uint64_t saved_bytes = 0;
    };

    struct Snapshot {
        std::uint64_t index = 0;
        Sequence sequence{};
        WallTime time;
        WorldTime world_time{};
        std::uint64_t bytes = 0;
    };

    struct Entry {
        std::string name;
        std::uint64_t bytes;
    };

    std::deque<Segment> segments;
    std::deque<Snapshot> snapshots;
    /// It is newer than all snapshots.
    std::optional<Snapshot> checkpoint;
    /// The first segment follows an empty world, so replay needs no snapshot to start from.
    bool starts_empty = false;

    std::uint64_t journal_bytes() const;
    /// With the checkpoint's.
    std::uint64_t snapshot_bytes() const;
    /// Of the segments after the newest snapshot, which only another snapshot lets go.
    std::uint64_t tail_bytes() const;
    /// The part of its size that a segment keeps when it is compressed, or 1 until one has been.
    double kept_part() const;
    /// Of all that comes before the newest snapshot.
    std::uint64_t prunable_bytes() const;

    /// That of the empty world, if there is none.
    Snapshot newest_snapshot() const { return snapshots.empty() ? Snapshot{} : snapshots.back(); }

    /// Where replay can start from. That of the empty world, if that is it.
    Snapshot oldest() const {
        return starts_empty || snapshots.empty() ? Snapshot{} : snapshots.front();
    }

    /// The newest snapshot and the segments after it: what the world cannot be rebuilt without.
    std::vector<Entry> essentials() const;

    bool is_snapshot_due(const Settings& settings, Sequence sequence, WorldTime now) const;

    /// Takes out the history that is beyond the limits, and gives its files' names in an order
    /// that is safe to remove them in. Two snapshots stay, with every record since the older.
    std::vector<std::string> prune(const Settings& settings, WorldTime now);

    /// The same for at least this many bytes of the oldest history. One snapshot stays.
    std::vector<std::string> prune_bytes(std::uint64_t wanted);

private:
    std::deque<Segment>::const_iterator tail() const;
    /// What goes next is the records before the first snapshot or, if there are none, that snapshot
    /// and the records up to the second. This is how many snapshots that takes.
    std::size_t snapshots_to_go() const;
    /// Gives the bytes that go.
    std::uint64_t take_oldest(std::vector<std::string>& names);
};

inline Inventory::Snapshot entry_for(const Ledger& ledger, std::uint64_t bytes = 0) {
    return {ledger.index, ledger.sequence, ledger.time, ledger.world_time, bytes};
}

}  // namespace ecsd::journal
