#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/position.hpp>

#include "commands/history.hpp"
#include "journal/disk/disk.hpp"
#include "records/bytes.hpp"

// Every file is a header, then records; segments/ packs those of the journal.
// docs/reference/formats.md is the reference.

namespace ecsd::journal {

using commands::MarkInfo;
using commands::WorldTime;
using records::ByteReader;
using records::ByteWriter;

inline constexpr std::uint32_t format_version = 2;
inline constexpr std::size_t file_header_bytes = 64;
inline constexpr std::size_t record_header_bytes = 64;
/// Records start at multiples of this, so that they can be found beyond a damaged one.
inline constexpr std::size_t record_alignment = 8;

enum class FileKind : std::uint32_t {
    manifest = 1,
    /// As version 1 wrote it, with a header for each record.
    segment = 2,
    snapshot = 3,
    samples = 4,
    packed_segment = 5,
    compressed_segment = 6,
};

constexpr bool is_segment(FileKind kind) {
    return kind == FileKind::segment || kind == FileKind::packed_segment ||
           kind == FileKind::compressed_segment;
}

struct FileHeader {
    FileKind kind = FileKind::segment;
    /// The same in all files that belong together.
    Id lineage;
    /// The last journal record and sequence number before a segment, or within a snapshot.
    std::uint64_t index = 0;
    Sequence sequence{};
    /// Seeds the file's checksums, so that no bytes from users or other files pass for a record.
    std::uint64_t salt = 0;
    std::uint32_t version = format_version;
};

std::array<std::byte, file_header_bytes> encode(const FileHeader& header);

/// Nothing if the header is missing or damaged. It may be of any version.
std::optional<FileHeader> read_file_header(const File& file);

/// Whether a file starts as one of ours does, or as a crash can leave one: empty, or with zeros.
bool has_our_start(const File& file);

/// What stands in the place of the salt, which may be right even if the header is damaged.
std::uint64_t unchecked_salt(const File& file);

enum class RecordKind : std::uint32_t {
    /// Never stored. It stands for a record whose checksum holds, but which cannot be unpacked.
    unreadable = 0,
    // In segments. Only a change takes a new sequence number.
    change = 1,
    epoch = 2,
    ceiling = 3,
    mark = 4,
    /// Only keeps the world time, so that idle time still counts towards deadlines after a restart.
    clock = 5,
    unmark = 6,
    // In snapshots.
    ledger = 16,
    receipts = 17,
    content = 18,
    end = 19,
    // In the manifest.
    manifest = 32,
    // In the file of a cluster's member.
    member = 33,
    // In the files of samples.
    sample = 48,
    // In compressed segments, which also have an `end`.
    block = 64,
    block_table = 65,
    // Only between a leader and a replica. See replication/messages.hpp.
    follow = 80,
    confirm = 81,
    progress = 82,
    seed = 83,
    seed_piece = 84,
    check = 85,
    hash = 86,
    cut = 87,
    kept_marks = 88,
    kept_piece = 89,
};

/// Whether a segment may hold it.
constexpr bool is_of_journal(RecordKind kind) {
    return kind > RecordKind::unreadable && kind < RecordKind::ledger;
}

struct Record {
    RecordKind kind = RecordKind::change;
    /// Counts the journal's records from 1, or those of any other file.
    std::uint64_t index = 0;
    /// The last record that was known to be on the disk when this one was made.
    std::uint64_t synced = 0;
    /// The world's sequence number after this record.
    Sequence sequence{};
    WallTime time;
    WorldTime world_time{};
    std::span<const std::byte> payload;
};

constexpr std::uint64_t stored_size(std::uint64_t payload_bytes) {
    return record_header_bytes +
           (payload_bytes + record_alignment - 1) / record_alignment * record_alignment;
}

void write_record(ByteWriter& out, const Record& record, std::uint64_t salt);

/// A record's header whose own checksum holds, and whose world time a world can reach.
struct RecordHeader {
    /// Without its payload.
    Record record;
    std::uint64_t payload_bytes = 0;
    std::uint64_t payload_checksum = 0;

    static std::optional<RecordHeader> read(std::span<const std::byte, record_header_bytes> bytes,
                                            std::uint64_t salt);

    /// `stored` is the payload with its padding.
    bool matches(std::span<const std::byte> stored, std::uint64_t salt) const;
};

inline constexpr const char* manifest_name = "world";
inline constexpr std::string_view segment_prefix = "journal-";
inline constexpr std::string_view snapshot_prefix = "snapshot-";
inline constexpr std::string_view checkpoint_prefix = "checkpoint-";
inline constexpr std::string_view samples_prefix = "samples-";
inline constexpr const char* spare_name = "ecsd.spare";
inline constexpr const char* member_name = "ecsd.member";
inline constexpr std::string_view kept_prefix = "kept-";
/// A kept mark's snapshot that is on its way from the leader. It is only ever unfinished.
inline constexpr const char* fetched_name = "fetched";
/// A file has this before its name until it is whole and synced.
inline constexpr std::string_view unfinished_prefix = "unfinished-";
/// Files that recovery or a cut has set aside. Nothing reads or prunes them.
inline constexpr std::string_view trimmed_prefix = "trimmed-";
inline constexpr std::string_view damaged_prefix = "damaged-";
inline constexpr std::string_view cut_prefix = "cut-";

/// A segment or snapshot is named for its header's `index`, so that a snapshot and the segment
/// that follows it have the same number.
std::string numbered_name(std::string_view prefix, std::uint64_t index);
std::optional<std::uint64_t> number_in(std::string_view name, std::string_view prefix);

inline std::string kept_name(const std::string& label) {
    return std::string(kept_prefix) + label;
}

inline std::string unfinished_name(const std::string& name) {
    return std::string(unfinished_prefix) + name;
}

}  // namespace ecsd::journal
