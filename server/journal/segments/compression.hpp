#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <ecsd/result.hpp>

#include "journal/files/archive.hpp"
#include "journal/segments/blocks.hpp"

namespace ecsd::journal {

/// A larger segment has one huge record. It stays as it is, since that would be in memory thrice.
inline constexpr std::uint64_t max_compressible_bytes = max_block_bytes / 2;

/// Writes a segment's compressed form into an empty file, syncs it, and reads it back. It gives
/// false as soon as `is_cancelled` does. It may throw `DiskError`.
///
/// A segment that does not hold every record up to `last_index`, and nothing else, is `damaged`.
Result<bool> compress_segment(const StoredFile& segment, std::uint64_t last_index,
                              const std::shared_ptr<File>& target,
                              const std::function<bool()>& is_cancelled);

}  // namespace ecsd::journal
