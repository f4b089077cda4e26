#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/format.h>
#include <utf8.h>

namespace ecsd {
namespace {

constexpr std::size_t max_quoted_bytes = 120;

bool is_control(std::uint32_t code) {
    const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || reorders;
}

char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

bool is_utf8(std::string_view text) {
    return utf8::is_valid(text.begin(), text.end());
}

std::string printable(std::string_view text) {
    std::string valid(text);
    // The space gives a sequence that is cut short something to end at.
    valid += ' ';
    valid = utf8::replace_invalid(valid);
    valid.pop_back();

    std::string result;
    for (auto at = valid.cbegin(); at != valid.cend();) {
        const auto start = at;
        const std::uint32_t code = utf8::unchecked::next(at);
        if (code == '\n') {
            result += "\\n";
        } else if (code == '\r') {
            result += "\\r";
        } else if (code == '\t') {
            result += "\\t";
        } else if (is_control(code)) {
            result += fmt::format("\\u{:04x}", code);
        } else {
            result.append(start, at);
        }
    }
    return result;
}

std::string in_quotes(std::string_view text) {
    if (text.size() <= max_quoted_bytes) {
        return fmt::format("\"{}\"", printable(text));
    }
    return fmt::format("\"{}...\"", printable(start_of(text, max_quoted_bytes)));
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        letter = lower_case(letter);
    }
    return result;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right,
                              [](char a, char b) { return lower_case(a) == lower_case(b); });
}

std::string_view trimmed(std::string_view text, std::string_view blanks) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        const auto part = text.substr(0, text.find_first_of(separators));
        text.remove_prefix(std::min(part.size() + 1, text.size()));
        if (!part.empty()) {
            parts.push_back(part);
        }
    }
    return parts;
}

std::string_view start_of(std::string_view text, std::size_t bytes) {
    while (bytes > 0 && bytes < text.size() &&
           (static_cast<unsigned char>(text[bytes]) & 0xC0U) == 0x80U) {
        --bytes;
    }
    return text.substr(0, bytes);
}

std::string byte_size(std::uint64_t bytes) {
    static constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    std::uint64_t scale = 1;
    while (bytes / scale >= 1024 && unit + 1 < units.size()) {
        scale *= 1024;
        ++unit;
    }
    if (bytes % scale == 0) {
        return fmt::format("{} {}", bytes / scale, units[unit]);
    }
    return fmt::format("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(scale),
                       units[unit]);
}

}  // namespace ecsd
