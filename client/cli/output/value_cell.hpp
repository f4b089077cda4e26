#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "values/component_value.hpp"

// Values for a person to read: JSON with less punctuation, such as `min={x=1.0 y=2.0} side=Left`.
// Users' text keeps its quotes and escapes.
namespace ecsd::cli {

inline constexpr std::size_t brief_cell_bytes = 60;
inline constexpr std::size_t whole_cell = std::numeric_limits<std::size_t>::max();

/// Text, a collection or a document that takes more than about `room` bytes is cut short, and its
/// size follows. `(stale)` follows each handle that is among `stale`.
std::string value_cell(ComponentValue value, std::size_t room,
                       const FlatHashSet<Entity>& stale = {});

std::string element_cell(const Field& element, const std::byte* bytes,
                         const FlatHashSet<Entity>& stale);

}  // namespace ecsd::cli
