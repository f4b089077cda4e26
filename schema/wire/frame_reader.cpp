#include "wire/frame_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

// The buffer starts small, since most connections are quiet, and grows when a read fills it.
constexpr std::size_t min_buffer_bytes = 4 * kibibyte;
constexpr std::size_t max_buffer_bytes = 64 * kibibyte;

/// A large frame gets at most this many times the room of what has arrived, so a size that is only
/// claimed holds little. The moves as it grows copy a seventh of it.
constexpr std::size_t large_growth_factor = 8;

std::size_t room_for(std::size_t size, std::size_t arrived) {
    while (size > std::max(max_buffer_bytes, large_growth_factor * arrived)) {
        size = (size + large_growth_factor - 1) / large_growth_factor;
    }
    return size;
}

}  // namespace

std::span<std::byte> FrameReader::space() {
    if (large_.size() != 0) {
        return large_.bytes().subspan(large_filled_);
    }
    const auto rest = pending();
    if (end_ == buffer_.size() && buffer_.size() < max_buffer_bytes) {
        Frame larger(std::max(min_buffer_bytes, buffer_.size() * 4), memory_);
        std::ranges::copy(rest, larger.bytes().begin());
        buffer_ = std::move(larger);
    } else if (begin_ != 0) {
        std::memmove(buffer_.bytes().data(), rest.data(), rest.size());
    }
    begin_ = 0;
    end_ = rest.size();
    return buffer_.bytes().subspan(end_);
}

void FrameReader::received(std::size_t count) {
    (large_.size() != 0 ? large_filled_ : end_) += count;
}

Result<std::optional<Frame>> FrameReader::next(std::size_t max_bytes) {
    if (large_.size() != 0) {
        if (large_filled_ == *next_size()) {
            return std::optional{std::move(large_)};
        }
        if (large_filled_ == large_.size()) {
            Frame larger(room_for(*next_size(), large_filled_), memory_);
            std::ranges::copy(large_.bytes(), larger.bytes().begin());
            large_ = std::move(larger);
        }
        return std::optional<Frame>{};
    }
    const auto size = next_size();
    if (!size) {
        return std::optional<Frame>{};
    }
    if (const auto limit = std::min(max_bytes, max_frame_bytes); *size > limit) {
        return failure(ErrorCode::limit_exceeded, "a frame of {} bytes is over the limit of {}",
                       *size, byte_size(limit));
    }
    const auto arrived = pending().first(std::min(*size, pending().size()));
    if (arrived.size() < *size && *size <= buffer_.size() / 2) {
        return std::optional<Frame>{};
    }
    Frame frame(room_for(*size, arrived.size()), memory_);
    std::ranges::copy(arrived, frame.bytes().begin());
    begin_ += arrived.size();
    if (arrived.size() == *size) {
        return std::optional{std::move(frame)};
    }
    large_ = std::move(frame);
    large_filled_ = arrived.size();
    return std::optional<Frame>{};
}

std::optional<std::size_t> FrameReader::next_size() const {
    if (pending().size() < size_prefix_bytes) {
        return std::nullopt;
    }
    return size_prefix_bytes + load<std::uint32_t>(pending().data());
}

std::span<const std::byte> FrameReader::pending() const {
    return large_.size() != 0 ? large_.bytes().first(large_filled_)
                              : buffer_.bytes().subspan(begin_, end_ - begin_);
}

}  // namespace ecsd
