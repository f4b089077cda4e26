#include "journal/segments/compression.hpp"

#include <tuple>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "journal/segments/segment_reader.hpp"

namespace ecsd::journal {
namespace {

bool are_same(const Record& first, const Record& second) {
    const auto content = [](const Record& record) {
        return std::tuple{record.kind, Place::after(record), record.time, record.world_time,
                          as_text(record.payload)};
    };
    return content(first) == content(second);
}

Result<bool> write_blocks(const StoredFile& segment, std::uint64_t last_index, File& target,
                          const std::function<bool()>& is_cancelled) {
    const auto damaged_at = [&](std::uint64_t offset) {
        return failure(ErrorCode::damaged, "{} is damaged at offset {}", segment.path, offset);
    };
    if (!segment.header) {
        return damaged_at(0);
    }
    SegmentReader reader(segment);
    BlockWriter writer(target, *segment.header);
    Place place{segment.index, segment.header->sequence};
    while (const auto record = reader.next()) {
        if (is_cancelled()) {
            return false;
        }
        if (!is_of_journal(record->kind) || Place::before(*record) != place) {
            return damaged_at(reader.extent().offset);
        }
        place = Place::after(*record);
        writer.add(*record);
    }
    if (place.index != last_index || reader.scan_remains().end > reader.extent().offset) {
        return damaged_at(reader.extent().offset);
    }
    writer.finish();
    return true;
}

Result<bool> read_back(const StoredFile& segment, const StoredFile& copy,
                       const std::function<bool()>& is_cancelled) {
    const auto wrong = failure(ErrorCode::disk_error,
                               "the compressed copy of {} does not read back", segment.path);
    if (!copy.is_compressed() || BlockTable(copy.file, *copy.header).blocks().empty()) {
        return wrong;
    }
    SegmentReader original(segment);
    SegmentReader compressed(copy);
    while (!is_cancelled()) {
        const auto expected = original.next();
        const auto found = compressed.next();
        if (!expected && !found) {
            return true;
        }
        if (!expected || !found || !are_same(*expected, *found)) {
            return wrong;
        }
    }
    return false;
}

}  // namespace

Result<bool> compress_segment(const StoredFile& segment, std::uint64_t last_index,
                              const std::shared_ptr<File>& target,
                              const std::function<bool()>& is_cancelled) {
    auto written = write_blocks(segment, last_index, *target, is_cancelled);
    if (!written || !*written) {
        return written;
    }
    target->sync();
    return read_back(segment, {.file = target, .header = read_file_header(*target)}, is_cancelled);
}

}  // namespace ecsd::journal
