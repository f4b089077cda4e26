#include "journal/files/record_reader.hpp"

#include <algorithm>

#include "base/protocol_limits.hpp"

namespace ecsd::journal {
namespace {

constexpr std::uint64_t read_ahead_bytes = 256 * kibibyte;

}  // namespace

std::span<const std::byte> RecordReader::window(std::uint64_t offset, std::uint64_t size) {
    if (offset < buffered_offset_ || offset + size > buffered_offset_ + buffered_.size()) {
        const auto file_size = file_->size();
        const auto wanted =
            std::min(std::max(size, read_ahead_bytes), file_size - std::min(offset, file_size));
        buffered_ = {};
        buffer_.clear();
        const std::span room{buffer_.extend(wanted), wanted};
        buffered_ = room.first(file_->read(offset, room));
        buffered_offset_ = offset;
    }
    const auto rest = buffered_.subspan(offset - buffered_offset_);
    return rest.first(std::min<std::uint64_t>(size, rest.size()));
}

std::optional<Record> RecordReader::read_record() {
    const auto bytes = window(offset_, record_header_bytes);
    if (bytes.size() < record_header_bytes) {
        return std::nullopt;
    }
    auto header = RecordHeader::read(bytes.first<record_header_bytes>(), salt_);
    if (!header || header->payload_bytes > UINT64_MAX / 2) {
        return std::nullopt;
    }
    const auto size = stored_size(header->payload_bytes) - record_header_bytes;
    const auto stored = window(offset_ + record_header_bytes, size);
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
        buffered_ = {};
    }
    return record;
}

RecordReader::Remains RecordReader::scan_remains() {
    Remains remains{.end = offset_};
    // Windows overlap by a header, so that each place is seen with a whole one after it.
    for (auto start = offset_;; start += read_ahead_bytes) {
        const auto bytes = window(start, read_ahead_bytes + record_header_bytes);
        const bool is_zero =
            bytes.empty() || (bytes[0] == std::byte{} &&
                              std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
        if (!is_zero) {
            const auto last = std::ranges::find_if(bytes.rbegin(), bytes.rend(),
                                                   [](std::byte b) { return b != std::byte{}; });
            remains.end = start + static_cast<std::uint64_t>(bytes.rend() - last);
            for (std::size_t at = 0; at + record_header_bytes <= bytes.size();
                 at += record_alignment) {
                if (const auto header =
                        RecordHeader::read(bytes.subspan(at).first<record_header_bytes>(), salt_)) {
                    remains.synced = std::max(remains.synced, header->record.synced);
                }
            }
        }
        if (bytes.size() < read_ahead_bytes + record_header_bytes) {
            buffered_ = {};
            return remains;
        }
    }
}

}  // namespace ecsd::journal
