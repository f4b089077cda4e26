#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>

#include "commands/store.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/ledger.hpp"

namespace ecsd::replay {

/// Snapshots in memory of moments that a replay has passed, so that a step back need not start from
/// one on the disk. They lie close together just behind the replay, and ever further apart beyond.
class Waypoints {
public:
    using Duration = std::chrono::steady_clock::duration;

    struct Limits {
        std::uint64_t bytes = gibibyte;
        std::size_t count = 48;
        /// Replaying less than this is quick enough without one.
        Duration least_gap = std::chrono::milliseconds(10);
    };

    struct Waypoint {
        journal::StoredFile snapshot;
        /// Where the next record is in its segment.
        std::uint64_t next_offset = 0;
    };

    explicit Waypoints(const Limits& limits) : limits_(limits) {}

    /// The last one before that moment, or null. It lasts until the next `offer`.
    const Waypoint* before(Sequence target) const;

    /// A replay starts from a snapshot or a waypoint of this moment.
    void start_from(Sequence sequence) noexcept;
    void add_replay_time(Duration time) noexcept { gap_ += time; }

    /// Keeps the moment that a replay is at on its way to `target`, if that is worth its time.
    void offer(const commands::Store& store, const journal::Ledger& ledger,
               std::uint64_t next_offset, Sequence target);

private:
    std::uint64_t bytes() const;
    void drop_least_useful(Sequence target);

    Limits limits_;
    std::map<Sequence, Waypoint> waypoints_;
    /// The last snapshot or waypoint that the replay has passed, and the time since.
    Sequence last_{};
    Duration gap_{};
    Duration time_to_save_{};
};

}  // namespace ecsd::replay
