#include "replay/segment_scan.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/protocol_limits.hpp"
#include "journal/files/record_reader.hpp"

namespace ecsd::replay {
namespace {

using journal::record_alignment;
using journal::record_header_bytes;

/// Where the first intact record header from `from` to `end` starts, or else `end`.
std::uint64_t find_header(const journal::File& file, std::uint64_t salt, std::uint64_t from,
                          std::uint64_t end) {
    constexpr std::size_t window_bytes = 16 * kibibyte;
    std::vector<std::byte> buffer(window_bytes + record_header_bytes);
    for (auto start = from; start < end; start += window_bytes) {
        const auto bytes = std::span{buffer}.first(file.read(start, buffer));
        for (std::size_t at = 0; at + record_header_bytes <= bytes.size(); at += record_alignment) {
            if (journal::RecordHeader::read(bytes.subspan(at).first<record_header_bytes>(), salt)) {
                return start + at;
            }
        }
    }
    return end;
}

}  // namespace

bool scan_segment(const journal::StoredFile& segment, const SegmentVisitor& visit) {
    const auto salt = journal::unchecked_salt(*segment.file);
    journal::RecordReader reader(segment.file, salt);
    std::optional<std::uint64_t> content_end;
    while (true) {
        const auto offset = reader.offset();
        if (const auto record = reader.next()) {
            if (!visit.record(*record, offset)) {
                return false;
            }
            continue;
        }
        if (!content_end) {
            content_end = reader.scan_remains().end;
        }
        if (offset >= *content_end) {
            return true;
        }
        const auto next = find_header(*segment.file, salt, offset + record_alignment, *content_end);
        if (!visit.gap({offset, next})) {
            return false;
        }
        reader = journal::RecordReader(segment.file, salt, next);
    }
}

std::size_t segment_after(const journal::Archive& archive, std::uint64_t index) {
    const auto& segments = archive.segments;
    const auto later = std::ranges::upper_bound(segments, index, {}, &journal::StoredFile::index);
    return later == segments.begin() ? 0 : static_cast<std::size_t>(later - segments.begin()) - 1;
}

}  // namespace ecsd::replay
