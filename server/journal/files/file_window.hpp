#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "journal/files/format.hpp"

namespace ecsd::journal {

/// What lies in a file from some offset on, when that is not a record.
struct Remains {
    /// Just past the last byte that is not zero, or that offset if there is none.
    std::uint64_t end = 0;
    /// The highest `synced` in any intact header there.
    std::uint64_t synced = 0;
};

/// Views a file's bytes through a buffer. It reads ever further ahead while it is read in order.
class FileWindow {
public:
    explicit FileWindow(std::shared_ptr<File> file) : file_(std::move(file)) {}

    /// Shorter than `size` only at the end of the file. It lasts until the next call.
    std::span<const std::byte> at(std::uint64_t offset, std::uint64_t size);

    /// The next call looks at the file again, which may have been written meanwhile.
    void forget() noexcept { buffered_ = {}; }

    /// Just past the last byte that is not zero, or `from` if none comes after that.
    std::uint64_t content_end(std::uint64_t from);

private:
    std::shared_ptr<File> file_;
    ByteWriter buffer_;
    std::span<const std::byte> buffered_;
    std::uint64_t buffered_offset_ = 0;
};

}  // namespace ecsd::journal
