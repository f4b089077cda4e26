#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

/// Without any of `blanks` at either end.
std::string_view trimmed(std::string_view text, std::string_view blanks = " ");

/// The parts between any of `separators`, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// At most `bytes` bytes, and no part of a character.
std::string_view start_of(std::string_view text, std::size_t bytes);

/// Whether all of `text` is a number that fits. An integer may be given a base.
template <class T, class... Base>
bool parse_whole(std::string_view text, T& number, Base... base) {
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), number, base...);
    return error == std::errc{} && end == text.data() + text.size();
}

/// `512 B`, `1.5 KiB`, `16 MiB`.
std::string byte_size(std::uint64_t bytes);

}  // namespace ecsd
