#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "journal/files/format.hpp"

namespace ecsd::journal {

/// Reads one file's records in order, checking each.
class RecordReader {
public:
    RecordReader(std::shared_ptr<File> file, std::uint64_t salt,
                 std::uint64_t offset = file_header_bytes)
        : file_(std::move(file)), salt_(salt), offset_(offset) {}

    /// Nothing if no whole, intact record starts at `offset()`; another call looks at the file
    /// again. The payload lasts until the next call.
    std::optional<Record> next();

    std::uint64_t offset() const noexcept { return offset_; }

    /// What lies from `offset()` on, when that is not a record.
    struct Remains {
        /// Just past the last byte that is not zero, or `offset()` if there is none.
        std::uint64_t end = 0;
        /// The highest `synced` in any intact header there.
        std::uint64_t synced = 0;
    };
    Remains scan_remains();

private:
    /// Shorter than `size` only at the end of the file.
    std::span<const std::byte> window(std::uint64_t offset, std::uint64_t size);
    std::optional<Record> read_record();

    std::shared_ptr<File> file_;
    std::uint64_t salt_;
    std::uint64_t offset_;
    ByteWriter buffer_;
    std::span<const std::byte> buffered_;
    std::uint64_t buffered_offset_ = 0;
};

}  // namespace ecsd::journal
