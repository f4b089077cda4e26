#include "replay/segment_scan.hpp"

#include <algorithm>
#include <optional>

#include "journal/files/file_window.hpp"
#include "journal/segments/segment_reader.hpp"

namespace ecsd::replay {

bool scan_segment(const journal::StoredFile& segment, const SegmentVisitor& visit) {
    journal::SegmentReader reader(segment);
    std::optional<std::uint64_t> content_end;
    while (true) {
        const auto record = reader.next();
        const auto offset = reader.extent().offset;
        if (record) {
            if (!visit.record(*record, offset)) {
                return false;
            }
            continue;
        }
        if (!content_end) {
            content_end = journal::FileWindow(segment.file).content_end(offset);
        }
        if (offset >= *content_end) {
            return true;
        }
        const auto next = reader.find_header(*content_end);
        if (!visit.gap({offset, next})) {
            return false;
        }
        reader.seek(next);
    }
}

std::size_t segment_after(const journal::Archive& archive, std::uint64_t index) {
    const auto& segments = archive.segments;
    const auto later = std::ranges::upper_bound(segments, index, {}, &journal::StoredFile::index);
    return later == segments.begin() ? 0 : static_cast<std::size_t>(later - segments.begin()) - 1;
}

}  // namespace ecsd::replay
