#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "replication/messages.hpp"

namespace ecsd::replication {

/// The newest part of the stream, in memory. Each entry has a serial number, which is never used
/// again. The oldest go when there is no room, whoever still wants them.
class Backlog {
public:
    struct Entry {
        RecordKind kind;
        /// Where the journal ended when it was added.
        Place place;
        /// How many bytes of samples had been taken by then.
        std::uint64_t sample_bytes;
        ByteWriter bytes;
    };

    Backlog(std::uint64_t most_bytes, Place start) : most_bytes_(most_bytes), start_(start) {}

    /// A record that does not fit empties the backlog.
    void add(const Record& record, Place place, std::uint64_t sample_bytes) noexcept;
    /// Even one who has read all of it is then left behind.
    void clear(Place start) noexcept;
    void drop_before(std::uint64_t serial) noexcept;

    /// Where to go on for one who has all records up to `place`, if nothing that follows is
    /// missing. Unless it has them, the samples of that moment follow too.
    std::optional<std::uint64_t> find(Place place, bool has_samples) const;

    bool has_dropped(std::uint64_t serial) const noexcept { return serial < first_; }
    /// Null at the end.
    const Entry* at(std::uint64_t serial) const noexcept {
        return serial - first_ < entries_.size() ? &entries_[serial - first_] : nullptr;
    }

    std::uint64_t bytes() const noexcept { return bytes_; }

private:
    std::uint64_t most_bytes_;
    /// Of the last entry that has gone.
    Place start_;
    std::deque<Entry> entries_;
    std::uint64_t first_ = 0;
    std::uint64_t bytes_ = 0;
};

}  // namespace ecsd::replication
