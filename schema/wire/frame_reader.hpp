#pragma once

#include <cstddef>
#include <memory_resource>
#include <optional>
#include <span>

#include "wire/frame.hpp"

namespace ecsd {

/// Cuts a byte stream into frames. It does no I/O: read into `space()`, report it with
/// `received()`, then call `next()` until it gives nothing.
///
/// Small frames arrive many to a read, and are copied out. A large one is read in place, into
/// memory that grows with what has arrived.
class FrameReader {
public:
    explicit FrameReader(std::pmr::memory_resource* memory) : memory_(memory) {}

    /// Where the next bytes go. Not empty once `next()` has given nothing, and valid until the
    /// next call of any other member that is not const.
    std::span<std::byte> space();
    void received(std::size_t count);

    /// The next whole frame, not yet verified. A size prefix above `max_bytes` is refused before
    /// anything is allocated, and the stream is then beyond repair.
    Result<std::optional<Frame>> next(std::size_t max_bytes);

    /// The size that the next frame claims, prefix included, once its prefix has arrived.
    std::optional<std::size_t> next_size() const;

    /// What has arrived and is not yet returned. Once `next()` gives nothing: part of a frame.
    std::span<const std::byte> pending() const;

    /// The memory that it holds.
    std::size_t capacity() const { return buffer_.capacity() + large_.capacity(); }

private:
    std::pmr::memory_resource* memory_;
    Frame buffer_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    /// The start of a frame that is being read in place, and how much of it is there.
    Frame large_;
    std::size_t large_filled_ = 0;
};

}  // namespace ecsd
