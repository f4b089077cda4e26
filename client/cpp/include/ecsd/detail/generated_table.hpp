#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

// Uses the tables that flatc generates, with no FlatBuffers header.

namespace ecsd::detail {

template <class T>
concept GeneratedTable = requires { typename T::Builder; };

template <class T, class Verifier>
bool verify_with(bool (T::* /*verify*/)(Verifier&) const, std::span<const std::byte> bytes) {
    // Beyond what a server accepts. Each table takes at least one of the bytes.
    constexpr std::uint32_t max_depth = 256;
    Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), max_depth,
                      static_cast<std::uint32_t>(bytes.size()));
    return verifier.template VerifyBuffer<T>(nullptr);
}

/// Whether `T`'s accessors stay within the bytes.
template <GeneratedTable T>
bool verify_table(std::span<const std::byte> bytes) {
    if constexpr (requires { verify_with(&T::Verify, bytes); }) {
        return verify_with(&T::Verify, bytes);
    } else {
        // Later releases of flatc make it a template.
        return verify_with(&T::template Verify<false>, bytes);
    }
}

/// A root offset, a vtable with no fields, and a table that points back to it.
inline constexpr std::array<std::uint32_t, 3> empty_flatbuffer{8, 0x0004'0004, 4};

/// The root of a verified FlatBuffer. No bytes stand for a table with no field set.
template <class T>
const T* root_of(std::span<const std::byte> bytes) {
    const std::byte* start =
        bytes.empty() ? std::as_bytes(std::span(empty_flatbuffer)).data() : bytes.data();
    std::uint32_t offset = 0;
    std::memcpy(&offset, start, sizeof offset);
    return reinterpret_cast<const T*>(start + offset);
}

}  // namespace ecsd::detail
