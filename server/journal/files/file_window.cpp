#include "journal/files/file_window.hpp"

#include <algorithm>
#include <cstring>

#include "base/protocol_limits.hpp"

namespace ecsd::journal {
namespace {

constexpr std::uint64_t least_read_ahead_bytes = 16 * kibibyte;
constexpr std::uint64_t most_read_ahead_bytes = 256 * kibibyte;

}  // namespace

std::span<const std::byte> FileWindow::at(std::uint64_t offset, std::uint64_t size) {
    const auto buffered_end = buffered_offset_ + buffered_.size();
    if (offset < buffered_offset_ || offset + size > buffered_end) {
        const auto ahead =
            std::clamp<std::uint64_t>(offset <= buffered_end ? 2 * buffered_.size() : 0,
                                      least_read_ahead_bytes, most_read_ahead_bytes);
        const auto file_size = file_->size();
        const auto wanted =
            std::min(std::max(size, ahead), file_size - std::min(offset, file_size));
        buffered_ = {};
        buffer_.clear();
        const std::span room{buffer_.extend(wanted), wanted};
        buffered_ = room.first(file_->read(offset, room));
        buffered_offset_ = offset;
    }
    const auto rest = buffered_.subspan(offset - buffered_offset_);
    return rest.first(std::min<std::uint64_t>(size, rest.size()));
}

std::uint64_t FileWindow::content_end(std::uint64_t from) {
    auto end = from;
    for (auto start = from;; start += most_read_ahead_bytes) {
        const auto bytes = at(start, most_read_ahead_bytes);
        const bool is_zero =
            bytes.empty() || (bytes[0] == std::byte{} &&
                              std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
        if (!is_zero) {
            const auto last = std::ranges::find_if(bytes.rbegin(), bytes.rend(),
                                                   [](std::byte b) { return b != std::byte{}; });
            end = start + static_cast<std::uint64_t>(bytes.rend() - last);
        }
        if (bytes.size() < most_read_ahead_bytes) {
            forget();
            return end;
        }
    }
}

}  // namespace ecsd::journal
