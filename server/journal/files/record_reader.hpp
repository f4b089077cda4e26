#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "journal/files/file_window.hpp"
#include "journal/files/format.hpp"

namespace ecsd::journal {

/// Reads one file's records in order, checking each.
class RecordReader {
public:
    RecordReader(std::shared_ptr<File> file, std::uint64_t salt,
                 std::uint64_t offset = file_header_bytes)
        : window_(std::move(file)), salt_(salt), offset_(offset) {}

    /// Nothing if no whole, intact record starts at `offset()`; another call looks at the file
    /// again. The payload lasts until the next call.
    std::optional<Record> next();

    std::uint64_t offset() const noexcept { return offset_; }
    void seek(std::uint64_t offset) noexcept { offset_ = offset; }

    /// From `offset()` on.
    Remains scan_remains();
    /// Where the first intact record header from `from` to `end` starts, or else `end`.
    std::uint64_t find_header(std::uint64_t from, std::uint64_t end);

private:
    std::optional<RecordHeader> header_at(std::uint64_t offset);
    std::optional<Record> read_record();

    FileWindow window_;
    std::uint64_t salt_;
    std::uint64_t offset_;
};

}  // namespace ecsd::journal
