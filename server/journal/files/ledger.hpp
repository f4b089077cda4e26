#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "journal/files/format.hpp"
#include "records/origin.hpp"

namespace ecsd::journal {

/// The payload of the record with which each writable start begins.
struct EpochRecord {
    std::uint64_t epoch = 0;
    /// No handle of a lower generation is issued from here on.
    std::uint32_t generation_floor = 0;
    /// Replies did not wait for the disk, so a crash may lose handles that clients hold.
    bool is_relaxed = false;
    /// A new world begins, to which earlier epochs do not belong.
    bool is_new_world = false;
    /// Zero unless the leader of a cluster began it.
    std::uint64_t term = 0;

    void write(ByteWriter& out) const;
    static EpochRecord read(ByteReader& in);
};

/// The payload of a mark's record. A kept mark's comes later than its moment, once its snapshot
/// is on the disk. The record that drops a mark has the same, once its snapshot has gone.
struct MarkRecord {
    MarkInfo mark;
    records::Origin origin;

    void write(ByteWriter& out) const;
    static MarkRecord read(ByteReader& in);
};

/// All that the journal has said up to some record, apart from the world itself.
struct Ledger {
    /// A client from before this many starts gets `history_lost`.
    static constexpr std::size_t max_epochs = 1024;

    struct Epoch {
        std::uint64_t id;
        /// The sequence number that it started from.
        Sequence start;
        /// That of its record. Zero if only a snapshot of format 1 has told of it.
        std::uint64_t index = 0;
    };

    /// Of the last record.
    std::uint64_t index = 0;
    Sequence sequence{};
    WallTime time;
    WorldTime world_time{};

    std::vector<Epoch> epochs;
    bool is_relaxed = false;
    std::uint32_t generation_floor = 0;
    /// Every handle that a client can have seen has a lower generation.
    std::uint32_t generation_ceiling = 0;
    std::vector<MarkInfo> marks;
    /// Of the last epoch.
    std::uint64_t term = 0;

    /// Takes in the next record.
    Result<void> note(const Record& record);

    bool includes(WorldPosition position) const;
    WorldPosition position() const { return {epochs.empty() ? 0 : epochs.back().id, sequence}; }

    const MarkInfo* find_mark(std::string_view label) const;
    /// Replaces any of the same label.
    void put_mark(MarkInfo mark);
    void drop_mark(std::string_view label);
    /// Makes these the kept marks, and leaves any other as a plain one. The files decide: a crash
    /// can come between one and its record, and a user can remove one.
    void keep_only(std::span<const MarkInfo> kept);
    /// For when replay no longer reaches them. Kept marks stay.
    void drop_marks_before(Sequence oldest);

    void write(ByteWriter& out) const;
    static Ledger read(ByteReader& in);
};

/// A label starts with a letter, and goes on with letters, digits, `_`, `-` and `.`.
Result<void> check_label(std::string_view label);

/// Whether a kept mark's file could have this name.
inline bool is_kept_name(std::string_view name) {
    return name.starts_with(kept_prefix) && check_label(name.substr(kept_prefix.size()));
}

}  // namespace ecsd::journal
