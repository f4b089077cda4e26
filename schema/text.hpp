#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ecsd {

bool is_utf8(std::string_view text);

/// Makes users' text safe on a terminal and in one line: control characters, and those that
/// reorder text, become escapes such as `\n` and `\u001b`, and invalid UTF-8 becomes U+FFFD.
std::string printable(std::string_view text);

/// For messages: `printable`, in double quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// ASCII letters only, as in identifiers.
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

/// `512 B`, `1.5 KiB`, `16 MiB`.
std::string byte_size(std::uint64_t bytes);

}  // namespace ecsd
