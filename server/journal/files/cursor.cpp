#include "journal/files/cursor.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"

namespace ecsd::journal {
namespace {

constexpr std::string_view out_of_order = "a record is out of order";

bool follows(const Record& record, Sequence sequence) {
    return record.sequence ==
           (record.kind == RecordKind::change ? commands::next_after(sequence) : sequence);
}

/// A header is synced before any record is written after it.
bool had_header(const StoredFile& segment) {
    return segment.header || RecordReader(segment.file, 0).scan_remains().end > file_header_bytes;
}

/// Whether a running server has given a segment its header since the archive was opened.
bool has_gained_header(const StoredFile& segment) {
    const auto header = read_file_header(*segment.file);
    return header && header->kind == FileKind::segment && header->index == segment.index;
}

/// The file at which the segment for `index` must end: the next segment or snapshot, if any.
const StoredFile* boundary_after(const Archive& archive, std::uint64_t index) {
    const StoredFile* boundary = nullptr;
    for (const auto* files : {&archive.segments, &archive.snapshots}) {
        const auto next = std::ranges::upper_bound(*files, index, {}, &StoredFile::index);
        if (next != files->end() && (boundary == nullptr || next->index < boundary->index)) {
            boundary = &*next;
        }
    }
    return boundary;
}

}  // namespace

Cursor::Cursor(const Archive& archive, std::uint64_t index, Sequence sequence, std::uint64_t offset)
    : archive_(&archive),
      index_(index),
      sequence_(sequence),
      previous_sequence_(sequence),
      start_offset_(offset) {
    const auto& segments = archive.segments;
    auto first = std::ranges::lower_bound(segments, index, {}, &StoredFile::index);
    // A segment ends at each snapshot, so none before it matters, whatever state it is in.
    const bool is_between_segments =
        (first != segments.end() && first->index == index) ||
        std::ranges::binary_search(archive.snapshots, index, {}, &StoredFile::index);
    if (!is_between_segments && first != segments.begin()) {
        --first;
    }
    segment_ = static_cast<std::size_t>(first - segments.begin());
}

Result<std::optional<Record>> Cursor::next() {
    return catching_disk_errors([&] { return advance(); });
}

Result<std::optional<Record>> Cursor::advance() {
    while (true) {
        if (!reader_) {
            const auto entered = enter_segment();
            ECSD_TRY(entered);
            if (!*entered) {
                return std::optional<Record>{};
            }
        }
        record_offset_ = reader_->offset();
        auto record = reader_->next();
        if (!record && continues_in_next_segment()) {
            ++segment_;
            reader_.reset();
            continue;
        }
        if (!record) {
            const auto remains = reader_->scan_remains();
            if (reader_index_ >= index_ && remains.synced <= index_ && !is_known_synced()) {
                end_ = {segment_, record_offset_, remains.end};
                return record;
            }
            // A running server may have written it, and much more, since the first look.
            record = reader_->next();
            if (!record) {
                return damage(record_offset_,
                              remains.end > record_offset_
                                  ? "a record that had been synced fails its checksum"
                                  : fmt::format("records that had been synced are missing, so it "
                                                "has been cut short, or {} is missing",
                                                numbered_name(segment_prefix, index_)),
                              sequence_);
            }
        }
        reader_index_ = record->index;
        // A kept snapshot starts within a segment.
        if (record->index > index_ || record->index <= archive_->segments[segment_].index) {
            return accept(*record);
        }
    }
}

const StoredFile* Cursor::segment() const noexcept {
    const auto& segments = archive_->segments;
    return segment_ < segments.size() && segments[segment_].index <= index_ ? &segments[segment_]
                                                                            : nullptr;
}

Result<bool> Cursor::enter_segment() {
    if (segment() == nullptr) {
        if (is_known_synced()) {
            return failure(ErrorCode::damaged,
                           "{}/{} is missing; the last good sequence number is {}", archive_->path,
                           numbered_name(segment_prefix, index_), number(sequence_));
        }
        end_ = {archive_->segments.size()};
        return false;
    }
    const StoredFile& entered = *segment();
    if (entered.header) {
        if (entered.index == index_ && entered.header->sequence != sequence_) {
            return damage(0, "it does not go on from the file before it", sequence_);
        }
        const auto offset = std::exchange(start_offset_, file_header_bytes);
        reader_.emplace(entered.file, entered.header->salt, offset);
        reader_index_ = offset > file_header_bytes ? index_ : entered.index;
        boundary_ = boundary_after(*archive_, entered.index);
        return true;
    }
    if (is_known_synced() || (had_header(entered) && !has_gained_header(entered))) {
        return damage(0, "its header fails its checksum, or does not fit its name", sequence_);
    }
    end_ = {segment_, 0, RecordReader(entered.file, 0, 0).scan_remains().end};
    return false;
}

Result<std::optional<Record>> Cursor::accept(const Record& record) {
    if (record.index != index_ + 1 || !follows(record, sequence_)) {
        return damage(record_offset_, out_of_order, sequence_);
    }
    if (boundary_ != nullptr && record.index > boundary_->index) {
        return damage(record_offset_,
                      fmt::format("it runs past {}, as if they were from two copies of the world",
                                  boundary_->name),
                      sequence_);
    }
    index_ = record.index;
    previous_sequence_ = std::exchange(sequence_, record.sequence);
    return std::optional{record};
}

bool Cursor::continues_in_next_segment() const {
    const auto& segments = archive_->segments;
    return segment_ + 1 < segments.size() && segments[segment_ + 1].index == index_;
}

// A segment is synced in full before the next one gets its header.
bool Cursor::is_known_synced() const {
    return archive_->synced_index() > index_ ||
           std::ranges::any_of(archive_->segments, [&](const StoredFile& segment) {
               return segment.index > index_ && had_header(segment);
           });
}

Error Cursor::damage(std::uint64_t offset, std::string_view why, Sequence last_good) const {
    return failure(ErrorCode::damaged,
                   "{} is damaged at offset {}: {}; the last good sequence number is {}",
                   archive_->segments[segment_].path, offset, why, number(last_good));
}

Error Cursor::damaged_record(std::string_view why) const {
    return damage(record_offset_, why, previous_sequence_);
}

Result<void> apply(const Record& record, commands::Store& store, Ledger& ledger) {
    if (!follows(record, ledger.sequence)) {
        return Error{ErrorCode::damaged, std::string(out_of_order)};
    }
    if (record.kind == RecordKind::change) {
        ECSD_TRY(store.replay(record.payload));
    }
    return ledger.note(record);
}

Result<void> apply(const Record& record, const Cursor& cursor, commands::Store& store,
                   Ledger& ledger) {
    const auto applied = apply(record, store, ledger);
    return applied ? applied : cursor.damaged_record(applied.error().message);
}

}  // namespace ecsd::journal
