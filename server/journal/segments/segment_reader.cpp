#include "journal/segments/segment_reader.hpp"

#include <algorithm>

namespace ecsd::journal {

SegmentReader::SegmentReader(const StoredFile& segment)
    : segment_(&segment),
      salt_(segment.header ? segment.header->salt : unchecked_salt(*segment.file)),
      window_(segment.file),
      framed_(segment.file, salt_),
      has_groups_(segment.header && segment.header->kind == FileKind::packed_segment) {
    if (!segment.header) {
        // Only a header of the right form can have a checksum that holds.
        const auto end = window_.content_end(file_header_bytes);
        has_groups_ = framed_.find_header(file_header_bytes, end) == end;
    }
}

std::optional<Record> SegmentReader::next() {
    if (!packed_.rest().empty()) {
        return unpack();
    }
    extent_.offset = extent_.end;
    if (!has_groups_) {
        return next_framed();
    }
    return enter_group() ? std::optional{unpack()} : std::nullopt;
}

Record SegmentReader::unpack() {
    auto record = unpacker_.unpack(packed_, place_);
    record.synced = synced_;
    place_ = Place::after(record);
    return record;
}

std::optional<GroupHeader> SegmentReader::group_header_at(std::uint64_t offset) {
    return GroupHeader::read(window_.at(offset, GroupHeader::max_bytes), salt_);
}

std::optional<GroupHeader> SegmentReader::group_at(std::uint64_t offset) {
    const auto header = group_header_at(offset);
    if (header &&
        header->matches(window_.at(offset + header->header_bytes, header->body_bytes), salt_)) {
        return header;
    }
    window_.forget();
    return std::nullopt;
}

bool SegmentReader::enter_group() {
    auto header = group_at(extent_.offset);
    if (!header) {
        // What was read ahead may be from before the group was written.
        header = group_at(extent_.offset);
    }
    if (!header) {
        return false;
    }
    if (header->is_fresh) {
        unpacker_.reset();
        start_offset_ = extent_.offset;
    } else if (header->start != place_) {
        unpacker_.lose_track();
    }
    extent_.end += header->header_bytes + header->body_bytes;
    packed_ = ByteReader(window_.at(extent_.offset + header->header_bytes, header->body_bytes));
    place_ = header->start;
    synced_ = header->synced;
    return true;
}

std::optional<Record> SegmentReader::next_framed() {
    const bool is_version_1 = segment_->header && segment_->header->kind == FileKind::segment;
    auto record = framed_.next();
    while (record && !is_version_1 &&
           (record->kind == RecordKind::block_table || record->kind == RecordKind::end)) {
        extent_.offset = framed_.offset();
        record = framed_.next();
    }
    extent_.end = framed_.offset();
    start_offset_ = extent_.offset;
    if (!record || is_version_1 || record->kind != RecordKind::block) {
        return record;
    }
    packed_ = ByteReader(expander_.expand(record->payload).value_or(std::span<const std::byte>{}));
    place_ = {record->index - 1, record->sequence};
    synced_ = record->synced;
    unpacker_.reset();
    return unpack();
}

const BlockTable& SegmentReader::table() {
    if (!table_) {
        table_.emplace(segment_->file, segment_->header.value());
    }
    return *table_;
}

SegmentReader::Start SegmentReader::find_start(const std::function<bool(Place)>& is_early) {
    Start found{{segment_->index, segment_->header.value().sequence}};
    if (segment_->is_compressed()) {
        for (const Block& block : table().blocks()) {
            if (is_early(block.start)) {
                found = {block.start, block.offset};
            }
        }
    } else if (has_groups_) {
        std::uint64_t offset = file_header_bytes;
        for (auto group = group_at(offset); group && is_early(group->start);
             group = group_at(offset)) {
            if (group->is_fresh) {
                found = {group->start, offset};
            }
            offset += group->header_bytes + group->body_bytes;
        }
    }
    return found;
}

void SegmentReader::seek(std::uint64_t offset) {
    extent_ = {offset, offset};
    framed_.seek(offset);
    packed_ = ByteReader({});
    unpacker_.lose_track();
}

const Block* SegmentReader::block_ahead() {
    if (!packed_.rest().empty() || !segment_->is_compressed()) {
        return nullptr;
    }
    const auto blocks = table().blocks();
    const auto found = std::ranges::lower_bound(blocks, extent_.end, {}, &Block::offset);
    return found != blocks.end() && found->offset == extent_.end ? &*found : nullptr;
}

Remains SegmentReader::scan_remains() {
    if (!has_groups_) {
        return framed_.scan_remains();
    }
    Remains remains{.end = window_.content_end(extent_.offset)};
    for (auto offset = extent_.offset; offset < remains.end; ++offset) {
        if (const auto header = group_header_at(offset)) {
            remains.synced = std::max(remains.synced, header->synced);
        }
    }
    window_.forget();
    return remains;
}

std::uint64_t SegmentReader::find_header(std::uint64_t end) {
    if (!has_groups_) {
        return framed_.find_header(extent_.offset + record_alignment, end);
    }
    auto offset = extent_.offset + 1;
    while (offset < end && !group_header_at(offset)) {
        ++offset;
    }
    return offset;
}

}  // namespace ecsd::journal
