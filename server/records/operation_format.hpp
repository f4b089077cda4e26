#pragma once

#include <cstdint>

// What the writer and the reader of operations agree on.

namespace ecsd::commands {

/// In the place of an operation's kind.
inline constexpr std::uint8_t end_of_list = 0;

/// The form of one component's values.
inline constexpr unsigned uniform_bit = 1;
inline constexpr unsigned extents_bit = 2;

}  // namespace ecsd::commands
