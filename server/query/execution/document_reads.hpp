#pragma once

#include <cstddef>
#include <span>

#include "query/vocabulary.hpp"

namespace ecsd::query {

/// Writes what a node reads in a stored document to `out`, as `bytes` of its stored type or as a
/// `std::string_view`. False if that is absent.
bool read_in_document(const Node& node, std::span<const std::byte> document, std::size_t bytes,
                      std::byte* out);

}  // namespace ecsd::query
