#include "journal/files/cursor.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "journal/files/file_window.hpp"

namespace ecsd::journal {
namespace {

constexpr std::string_view out_of_order = "a record is out of order";

bool follows(const Record& record, Sequence sequence) {
    return record.sequence ==
           (record.kind == RecordKind::change ? commands::next_after(sequence) : sequence);
}

/// A header is synced before any record is written after it.
bool had_header(const StoredFile& segment) {
    return segment.header || FileWindow(segment.file).content_end(0) > file_header_bytes;
}

/// Whether a running server has given a segment its header since the archive was opened.
bool has_gained_header(const StoredFile& segment) {
    const auto header = read_file_header(*segment.file);
    return header && is_segment(header->kind) && header->index == segment.index;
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

Result<std::optional<Record>> Cursor::next(const Skip& skips) {
    return catching_disk_errors([&] { return advance(skips); });
}

Result<std::optional<Record>> Cursor::advance(const Skip& skips) {
    while (true) {
        if (!reader_) {
            const auto entered = enter_segment();
            ECSD_TRY(entered);
            if (!*entered) {
                return std::optional<Record>{};
            }
        }
        if (skips) {
            skip_blocks(skips);
        }
        auto record = reader_->next();
        extent_ = reader_->extent();
        if (!record && continues_in_next_segment()) {
            ++segment_;
            reader_.reset();
            continue;
        }
        if (!record) {
            const auto remains = reader_->scan_remains();
            if (reader_index_ >= index_ && remains.synced <= index_ && !is_known_synced()) {
                end_ = {segment_, extent_.offset, remains.end};
                return record;
            }
            // A running server may have written it, and much more, since the first look.
            record = reader_->next();
            extent_ = reader_->extent();
            if (!record) {
                return damage(extent_.offset,
                              remains.end > extent_.offset
                                  ? "a record that had been synced fails its checksum"
                                  : fmt::format("records that had been synced are missing, so it "
                                                "has been cut short, or {} is missing",
                                                numbered_name(segment_prefix, index_)),
                              sequence_);
            }
        }
        if (record->kind == RecordKind::unreadable) {
            return damage(extent_.offset, "a record cannot be unpacked", sequence_);
        }
        reader_index_ = record->index;
        // A kept snapshot starts within a segment.
        if (record->index > index_ || record->index <= archive_->segments[segment_].index) {
            return accept(*record);
        }
    }
}

void Cursor::skip_blocks(const Skip& skips) {
    for (const Block* block = reader_->block_ahead();
         block != nullptr && block->start == Place{index_, sequence_} &&
         (boundary_ == nullptr || block->end.index <= boundary_->index) && skips(*block);
         block = reader_->block_ahead()) {
        reader_->seek(block->end_offset);
        reader_index_ = index_ = block->end.index;
        previous_sequence_ = sequence_ = block->end.sequence;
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
        reader_.emplace(entered);
        SegmentReader::Start start{{entered.index}};
        // The offset may be from before the segment was compressed.
        if (index_ > entered.index && offset > file_header_bytes && !entered.is_compressed()) {
            start = {{index_}, offset};
        } else if (index_ > entered.index) {
            start = reader_->find_start([&](Place place) { return place.index <= index_; });
        }
        reader_->seek(start.offset);
        reader_index_ = start.place.index;
        boundary_ = boundary_after(*archive_, entered.index);
        return true;
    }
    if (is_known_synced() || (had_header(entered) && !has_gained_header(entered))) {
        return damage(0, "its header fails its checksum, or does not fit its name", sequence_);
    }
    end_ = {segment_, 0, FileWindow(entered.file).content_end(0)};
    return false;
}

Result<std::optional<Record>> Cursor::accept(const Record& record) {
    if (record.index != index_ + 1 || !follows(record, sequence_)) {
        return damage(extent_.offset, out_of_order, sequence_);
    }
    if (boundary_ != nullptr && record.index > boundary_->index) {
        return damage(extent_.offset,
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
    return damage(extent_.offset, why, previous_sequence_);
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
