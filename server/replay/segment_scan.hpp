#pragma once

#include <cstdint>
#include <functional>

#include "journal/files/archive.hpp"

namespace ecsd::replay {

/// Bytes of a segment that are neither intact records nor the zeros at its end.
struct Gap {
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
};

/// Either may return false to end the scan.
struct SegmentVisitor {
    std::function<bool(const journal::Record& record, std::uint64_t offset)> record;
    std::function<bool(Gap gap)> gap;
};

/// Finds every intact record in a segment. Unlike a `Cursor` it goes on beyond damage, and does not
/// judge it. Behind a damaged header the records are found if its salt survived. A change
/// that needs what a gap held comes with no payload. Its offset is that of its group or block.
///
/// False if the visitor ended it. May throw `DiskError`.
bool scan_segment(const journal::StoredFile& segment, const SegmentVisitor& visit);

/// The first segment that may hold records after the record `index`.
std::size_t segment_after(const journal::Archive& archive, std::uint64_t index);

}  // namespace ecsd::replay
