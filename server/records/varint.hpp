#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

// LEB128: seven bits in each byte, the lowest first. The top bit says that another byte follows.

namespace ecsd::records {

inline constexpr std::size_t max_varint_bytes = 10;

constexpr std::size_t varint_bytes(std::uint64_t value) noexcept {
    return (static_cast<std::size_t>(std::bit_width(value | 1U)) + 6) / 7;
}

/// Gives the end of what it wrote. It takes at least `width` bytes.
inline std::byte* store_varint(std::byte* out, std::uint64_t value,
                               std::size_t width = 1) noexcept {
    for (std::size_t taken = 1; value >= 0x80 || taken < width; value >>= 7U, ++taken) {
        *out++ = static_cast<std::byte>(value | 0x80U);
    }
    *out++ = static_cast<std::byte>(value);
    return out;
}

/// Makes a difference small whatever its sign: 0, -1, 1 and -2 become 0, 1, 2 and 3.
constexpr std::uint64_t zigzag(std::uint64_t difference) noexcept {
    return (difference << 1U) ^ (0 - (difference >> 63U));
}

constexpr std::uint64_t unzigzag(std::uint64_t value) noexcept {
    return (value >> 1U) ^ (0 - (value & 1U));
}

}  // namespace ecsd::records
