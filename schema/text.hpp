#pragma once

#include <charconv>
#include <concepts>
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

/// False unless all of the text is digits, after a `-` if `T` is signed, and the number fits.
template <std::integral T>
bool parse_whole(std::string_view text, T& number, int base = 10) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
    return error == std::errc{} && end == text.data() + text.size();
}

/// `512 B`, `1.5 KiB`, `16 MiB`.
std::string byte_size(std::uint64_t bytes);

}  // namespace ecsd
