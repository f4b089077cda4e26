#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "journal/files/archive.hpp"
#include "journal/files/file_window.hpp"
#include "journal/files/record_reader.hpp"
#include "journal/segments/blocks.hpp"
#include "journal/segments/group.hpp"
#include "journal/segments/packing.hpp"

namespace ecsd::journal {

/// The bytes of a file that stand or fall together: a group, a block, or a record of version 1.
struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
};

/// Reads one segment's records in order, whichever of the three forms it has. Each is whole, as it
/// was appended. Any call may throw `DiskError`.
class SegmentReader {
public:
    /// Where reading can begin, since what follows needs nothing before it.
    struct Start {
        Place place;
        std::uint64_t offset = file_header_bytes;
    };

    /// Behind a damaged header, the records are found if its salt survived. The segment must
    /// outlive the reader.
    explicit SegmentReader(const StoredFile& segment);

    /// Nothing if no intact extent comes next; another call looks at the file again. The payload
    /// lasts until the next call.
    std::optional<Record> next();

    /// Of the record that `next` gave. If it gave none, this is empty, and says where it looked.
    Extent extent() const noexcept { return extent_; }
    /// The offset of the last `Start` before that record.
    std::uint64_t start_offset() const noexcept { return start_offset_; }

    /// The last that `is_early` accepts, or else the first. It passes over no damage that `next`
    /// would stop at, except in whole blocks. The segment must have its header.
    Start find_start(const std::function<bool(Place)>& is_early);

    /// Goes on from the extent at this offset. Beyond a gap, changes come with no payload until the
    /// next `Start`, because they need what the gap held.
    void seek(std::uint64_t offset);

    /// The block whose first record is the next, if there is one.
    const Block* block_ahead();

    /// These look from where `next` gave nothing.
    Remains scan_remains();
    /// The offset of the next intact header before `end`, or else `end`.
    std::uint64_t find_header(std::uint64_t end);

private:
    std::optional<GroupHeader> group_header_at(std::uint64_t offset);
    /// Nothing unless its body is intact too.
    std::optional<GroupHeader> group_at(std::uint64_t offset);
    bool enter_group();
    std::optional<Record> next_framed();
    Record unpack();
    const BlockTable& table();

    const StoredFile* segment_;
    std::uint64_t salt_;
    /// For groups. The other two forms are framed as all other files are.
    FileWindow window_;
    RecordReader framed_;
    bool has_groups_;

    Extent extent_{file_header_bytes, file_header_bytes};
    std::uint64_t start_offset_ = file_header_bytes;
    /// What is left of the extent's packed records, and the place before them.
    ByteReader packed_{{}};
    Place place_;
    std::uint64_t synced_ = 0;
    Unpacker unpacker_;
    BlockExpander expander_;
    std::optional<BlockTable> table_;
};

}  // namespace ecsd::journal
