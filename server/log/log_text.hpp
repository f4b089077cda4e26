#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "log/log_line.hpp"

namespace ecsd::log {

inline constexpr std::size_t max_text_bytes = 2048;
inline constexpr std::size_t max_source_bytes = 128;

/// UTF-8 `text` in at most `max_bytes`, which is at least 3. A cut falls between characters and is
/// marked with an ellipsis.
std::string shorten(std::string_view text, std::size_t max_bytes);

/// One line for a terminal, ending in a newline:
///
///     2025-03-01T12:00:00.250Z warn  [combat] out of arrows
///
/// Control characters are escaped, so that no text can forge a line or drive the terminal.
std::string printable_line(std::chrono::system_clock::time_point time, Level level,
                           std::string_view source, std::string_view text);

}  // namespace ecsd::log
