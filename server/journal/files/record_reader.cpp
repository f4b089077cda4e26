#include "journal/files/record_reader.hpp"

#include <algorithm>

namespace ecsd::journal {

std::optional<RecordHeader> RecordReader::header_at(std::uint64_t offset) {
    const auto bytes = window_.at(offset, record_header_bytes);
    return bytes.size() == record_header_bytes
               ? RecordHeader::read(bytes.first<record_header_bytes>(), salt_)
               : std::nullopt;
}

std::optional<Record> RecordReader::read_record() {
    auto header = header_at(offset_);
    if (!header || header->payload_bytes > UINT64_MAX / 2) {
        return std::nullopt;
    }
    const auto size = stored_size(header->payload_bytes) - record_header_bytes;
    const auto stored = window_.at(offset_ + record_header_bytes, size);
    if (stored.size() < size || !header->matches(stored, salt_)) {
        return std::nullopt;
    }
    header->record.payload = stored.first(header->payload_bytes);
    offset_ += record_header_bytes + size;
    return header->record;
}

std::optional<Record> RecordReader::next() {
    auto record = read_record();
    if (!record) {
        window_.forget();
    }
    return record;
}

Remains RecordReader::scan_remains() {
    Remains remains{.end = window_.content_end(offset_)};
    for (auto offset = offset_; offset < remains.end; offset += record_alignment) {
        if (const auto header = header_at(offset)) {
            remains.synced = std::max(remains.synced, header->record.synced);
        }
    }
    window_.forget();
    return remains;
}

std::uint64_t RecordReader::find_header(std::uint64_t from, std::uint64_t end) {
    while (from < end && !header_at(from)) {
        from += record_alignment;
    }
    return std::min(from, end);
}

}  // namespace ecsd::journal
