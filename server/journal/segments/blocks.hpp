#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/protocol_limits.hpp"
#include "journal/files/format.hpp"
#include "journal/segments/packing.hpp"
#include "journal/segments/summary.hpp"

// A compressed segment is a series of blocks, each of which can be read alone, and then a table of
// them. docs/reference/formats.md gives the encoding.

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace ecsd::journal {

/// A block ends with the record that takes it past this, before compression. Smaller blocks let a
/// search pass over more, and larger ones compress better.
inline constexpr std::size_t full_block_bytes = 64 * kibibyte;
/// A block that claims to hold more is damaged.
inline constexpr std::uint64_t max_block_bytes = 256 * mebibyte;

/// What the table says of one block.
struct Block {
    std::uint64_t offset = 0;
    std::uint64_t end_offset = 0;
    /// Before its first record, and after its last.
    Place start;
    Place end;
    /// The clock may have been set back, so these need not be the times of those two.
    WallTime earliest = WallTime::max();
    WallTime latest = WallTime::min();
    /// For `may_concern`.
    std::span<const std::byte> summary;
    bool is_last = false;
};

/// The table at a compressed segment's end.
class BlockTable {
public:
    /// One that is missing or damaged is empty. The blocks can still be read in order.
    BlockTable(const std::shared_ptr<File>& file, const FileHeader& header);

    std::span<const Block> blocks() const noexcept { return blocks_; }

private:
    ByteWriter bytes_;
    std::vector<Block> blocks_;
};

/// Writes a compressed segment. It may throw `DiskError`.
class BlockWriter {
public:
    /// The file must be empty, and outlive the writer. `header` is that of the original.
    BlockWriter(File& file, FileHeader header);

    /// Records must be consecutive.
    void add(const Record& record);
    /// Ends the block here, if it has any records.
    void end_block();
    /// It does not sync.
    void finish();

private:
    void write(const Record& record);

    File& file_;
    std::uint64_t salt_;
    std::uint64_t size_ = file_header_bytes;
    std::shared_ptr<ZSTD_CCtx_s> context_;
    Packer packer_;
    Summariser summariser_;
    Block block_;
    ByteWriter packed_;
    ByteWriter table_;
};

/// Gives the packed records of blocks, in memory that it reuses.
class BlockExpander {
public:
    /// They last until the next call. Nothing if they cannot be decompressed.
    std::optional<std::span<const std::byte>> expand(std::span<const std::byte> compressed);

private:
    std::shared_ptr<ZSTD_DCtx_s> context_;
    ByteWriter packed_;
};

}  // namespace ecsd::journal
