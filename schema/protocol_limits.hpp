#pragma once

#include <cstddef>
#include <cstdint>

namespace ecsd {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;
inline constexpr std::size_t gibibyte = 1024 * mebibyte;

inline constexpr std::uint32_t protocol_version = 1;
inline constexpr const char* default_address = "127.0.0.1:7340";

// Limits that no flag changes. docs/limits.md lists them all.

/// FlatBuffers' offsets are 31 bits, and its verifier asserts on anything larger.
inline constexpr std::size_t max_frame_bytes = 2 * gibibyte - kibibyte;
/// The first frame in either direction.
inline constexpr std::size_t max_greeting_bytes = 4 * kibibyte;
inline constexpr std::size_t max_client_name_bytes = 64;
inline constexpr std::size_t max_entity_name_bytes = 1024;
inline constexpr std::size_t max_note_bytes = 1024;
inline constexpr std::size_t max_label_bytes = 64;

inline constexpr std::size_t max_components = 16'384;
/// The full name of a type, or the name of a field or enum value.
inline constexpr std::size_t max_identifier_bytes = 255;
inline constexpr std::size_t max_value_bytes = 64 * kibibyte;
inline constexpr std::size_t max_struct_depth = 32;
inline constexpr std::size_t max_struct_alignment = 32;
/// Fields and enum values in one component, with each type that it uses counted once.
inline constexpr std::size_t max_description_members = 16'384;

inline constexpr std::size_t max_expression_bytes = 64 * kibibyte;
inline constexpr std::size_t max_expression_depth = 64;

}  // namespace ecsd
