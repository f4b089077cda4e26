#pragma once

#include <cstddef>
#include <cstdint>

namespace ecsd {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;
inline constexpr std::size_t gibibyte = 1024 * mebibyte;

inline constexpr std::uint32_t protocol_version = 1;
inline constexpr const char* default_address = "127.0.0.1:7340";

/// No client may have it. In the journal it marks the despawns of expired entities.
inline constexpr const char* server_name = "ecsd";

// Limits that no flag changes. docs/reference/limits.md lists them all.

/// FlatBuffers' offsets are 31 bits, and its verifier asserts on anything larger.
inline constexpr std::size_t max_frame_bytes = 2 * gibibyte - kibibyte;
/// The first frame in either direction.
inline constexpr std::size_t max_greeting_bytes = 4 * kibibyte;
inline constexpr std::size_t max_client_name_bytes = 64;
inline constexpr std::size_t max_entity_name_bytes = 1024;
inline constexpr std::size_t max_note_bytes = 1024;
inline constexpr std::size_t max_label_bytes = 64;

inline constexpr std::size_t max_components = 16'384;
/// Each conversion of a component takes a new id.
inline constexpr std::size_t max_component_ids = 262'144;
/// The full name of a type, or the name of a field or enum value.
inline constexpr std::size_t max_identifier_bytes = 255;
inline constexpr std::size_t max_value_bytes = 64 * kibibyte;
inline constexpr std::size_t max_struct_depth = 32;
inline constexpr std::size_t max_struct_alignment = 32;
/// Fields and enum values in one component, with each type that it uses counted once.
inline constexpr std::size_t max_description_members = 16'384;
/// On one field or component, and in a description's `known_attributes`.
inline constexpr std::size_t max_attributes = 32;
/// Of one component: those with a relation, a key, an index or a bound.
inline constexpr std::size_t max_ruled_fields = 256;
/// Of a spatial index.
inline constexpr std::size_t max_axes = 3;

/// One text or document, which must fit a frame.
inline constexpr std::size_t max_document_bytes = 8 * mebibyte;
/// Tables inside one another.
inline constexpr std::size_t max_document_depth = 64;
/// The elements of one entity's collection.
inline constexpr std::size_t max_collection_bytes = 64 * mebibyte;
/// Templates that extend one another.
inline constexpr std::size_t max_template_depth = 32;
/// A thousand years, so that no deadline overflows.
inline constexpr std::int64_t max_ttl_us = std::int64_t{1000} * 366 * 86'400 * 1'000'000;
inline constexpr std::size_t max_watches_per_connection = 1024;
/// The `limit` of a watch that has an order.
inline constexpr std::size_t max_watch_limit = 10'000;

inline constexpr std::size_t max_expression_bytes = 64 * kibibyte;
inline constexpr std::size_t max_expression_depth = 64;
/// The numbers of a vector: enough for a 4 by 4 matrix.
inline constexpr std::size_t max_vector_width = 16;
/// Of one command.
inline constexpr std::size_t max_parameters = 1024;
/// In the list after `in`.
inline constexpr std::size_t max_list_values = 1'000'000;
/// The keys of an order, the keys of groups, and the aggregates, each.
inline constexpr std::size_t max_query_terms = 64;

}  // namespace ecsd
