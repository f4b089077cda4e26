#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "commands/store.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/ledger.hpp"
#include "journal/segments/segment_reader.hpp"

namespace ecsd::journal {

/// Reads the journal's records in order, across segments, and tells its end from damage.
///
/// The first record that cannot be read is damaged if anything shows that it was once synced: a
/// later record, a later segment, a snapshot or the manifest. If nothing does, the journal ends
/// there, and whatever follows is a torn tail, or a write that a running server has yet to finish.
class Cursor {
public:
    /// Starts after the record `index`, at which the world was at `sequence`. The archive must
    /// outlive the cursor. An `offset` that an earlier cursor has given for that record or the
    /// next saves looking for it.
    Cursor(const Archive& archive, std::uint64_t index, Sequence sequence,
           std::uint64_t offset = file_header_bytes);

    /// Says whether a block of a compressed segment is to be passed over unread.
    using Skip = std::function<bool(const Block&)>;

    /// Nothing at the end. The payload lasts until the next call. Damage is an error that names
    /// the file, the offset and the last good sequence number.
    Result<std::optional<Record>> next(const Skip& skips = {});

    /// Of the last record that was read.
    std::uint64_t index() const noexcept { return index_; }
    Sequence sequence() const noexcept { return sequence_; }
    Extent extent() const noexcept { return extent_; }
    /// Where reading must begin to reach it.
    std::uint64_t offset() const noexcept {
        return reader_ ? reader_->start_offset() : file_header_bytes;
    }

    /// Where `next` found its record or its damage. Null if that segment is missing.
    const StoredFile* segment() const noexcept;

    /// Blames the last record that was read.
    Error damaged_record(std::string_view why) const;

    /// Where the journal ended.
    struct End {
        /// Into the archive's segments. Any later ones hold nothing. Their count, if none follows
        /// the cursor's start.
        std::size_t segment = 0;
        /// Zero if the segment has no header.
        std::uint64_t offset = 0;
        /// Just past the last byte that is not zero. Beyond `offset`, if the tail is torn.
        std::uint64_t remains_end = 0;
    };

    /// Once `next` has given nothing.
    const End& end() const noexcept { return end_; }

private:
    Result<std::optional<Record>> advance(const Skip& skips);
    void skip_blocks(const Skip& skips);
    Result<bool> enter_segment();
    Result<std::optional<Record>> accept(const Record& record);
    bool is_known_synced() const;
    bool continues_in_next_segment() const;
    Error damage(std::uint64_t offset, std::string_view why, Sequence last_good) const;

    const Archive* archive_;
    std::uint64_t index_;
    Sequence sequence_;
    Sequence previous_sequence_;
    std::size_t segment_ = 0;
    /// Where to start in the next segment that is entered.
    std::uint64_t start_offset_;
    std::optional<SegmentReader> reader_;
    /// The file at which the reader's segment must end, if there is one.
    const StoredFile* boundary_ = nullptr;
    /// How far the reader is. Behind `index_` while it passes over what the start already has.
    std::uint64_t reader_index_ = 0;
    Extent extent_;
    End end_;
};

/// Applies the next record to a store and its ledger. An error names no place.
Result<void> apply(const Record& record, commands::Store& store, Ledger& ledger);

/// The same for the record that a cursor has just given, which an error then blames.
Result<void> apply(const Record& record, const Cursor& cursor, commands::Store& store,
                   Ledger& ledger);

}  // namespace ecsd::journal
