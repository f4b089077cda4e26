#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace ecsd::detail {

/// Everything after the header of a fixed container: padding, `N` items and more padding.
///
/// Padding is spelt out as bytes, so it starts as zero and every copy keeps it so. The owner must
/// be aligned to `alignment`, and put this right after its header.
template <class T, std::size_t N, std::size_t HeaderBytes>
class FixedItems {
    static_assert(std::is_trivially_copyable_v<T>);
    static_assert(N > 0 && N <= INT32_MAX);

public:
    static constexpr std::size_t alignment =
        std::max<std::size_t>(alignof(T), alignof(std::uint32_t));

    T* data() noexcept { return reinterpret_cast<T*>(bytes_ + leading_bytes); }
    const T* data() const noexcept { return reinterpret_cast<const T*>(bytes_ + leading_bytes); }

    /// `value` may be one of the items.
    void store(std::size_t index, const T& value) noexcept {
        std::memmove(address(index), &value, sizeof(T));
    }

    void move(std::size_t from, std::size_t count, std::size_t to) noexcept {
        std::memmove(address(to), address(from), count * sizeof(T));
    }

    void zero(std::size_t first, std::size_t count) noexcept {
        std::memset(address(first), 0, count * sizeof(T));
    }

private:
    static constexpr std::size_t items_offset = std::max<std::size_t>(HeaderBytes, alignof(T));
    static constexpr std::size_t leading_bytes = items_offset - HeaderBytes;
    static constexpr std::size_t total_bytes =
        (items_offset + N * sizeof(T) + alignment - 1) / alignment * alignment;

    std::byte* address(std::size_t index) noexcept {
        return bytes_ + leading_bytes + index * sizeof(T);
    }

    std::byte bytes_[total_bytes - HeaderBytes]{};
};

}  // namespace ecsd::detail
