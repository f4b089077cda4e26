#include "log/log_text.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include <fmt/format.h>

namespace ecsd::log {
namespace {

constexpr std::string_view ellipsis = "…";
constexpr std::array<std::string_view, 4> level_names{"debug", "info", "warn", "error"};

unsigned byte_at(std::string_view text, std::size_t index) {
    return index < text.size() ? static_cast<unsigned char>(text[index]) : 0;
}

/// The character at `index` if it is U+2028 to U+202E or U+2066 to U+2069, which break or reorder
/// a line; else 0.
unsigned layout_control_at(std::string_view text, std::size_t index) {
    const unsigned second = byte_at(text, index + 1);
    const unsigned third = byte_at(text, index + 2);
    const bool is_one =
        byte_at(text, index) == 0xE2 && ((second == 0x80 && third >= 0xA8 && third <= 0xAE) ||
                                         (second == 0x81 && third >= 0xA6 && third <= 0xA9));
    return is_one ? 0x2000U | ((second & 0x3FU) << 6U) | (third & 0x3FU) : 0;
}

/// It escapes what `printable` does, which lies in a layer that the log may not use. A test holds
/// the two together.
std::string escape_controls(std::string_view text) {
    std::string escaped;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const unsigned byte = byte_at(text, i);
        if (byte == '\n') {
            escaped += "\\n";
        } else if (byte == '\r') {
            escaped += "\\r";
        } else if (byte == '\t') {
            escaped += "\\t";
        } else if (byte < 0x20 || byte == 0x7F) {
            escaped += fmt::format("\\x{:02x}", byte);
        } else if (byte == 0xC2 && (byte_at(text, i + 1) & 0xE0U) == 0x80) {  // U+0080 to U+009F
            escaped += fmt::format("\\u{:04x}", byte_at(text, ++i));
        } else if (const unsigned code = layout_control_at(text, i); code != 0) {
            escaped += fmt::format("\\u{:04x}", code);
            i += 2;
        } else {
            escaped += text[i];
        }
    }
    return escaped;
}

std::string rfc_3339(std::chrono::system_clock::time_point time) {
    const auto second = std::chrono::floor<std::chrono::seconds>(time);
    const auto fraction = std::chrono::floor<std::chrono::milliseconds>(time - second);
    const std::time_t stamp = std::chrono::system_clock::to_time_t(second);
    std::tm utc{};
    gmtime_r(&stamp, &utc);
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900,
                       utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                       fraction.count());
}

}  // namespace

std::string shorten(std::string_view text, std::size_t max_bytes) {
    if (text.size() <= max_bytes) {
        return std::string(text);
    }
    std::size_t end = max_bytes - ellipsis.size();
    while (end > 0 && (byte_at(text, end) & 0xC0U) == 0x80) {
        --end;
    }
    return fmt::format("{}{}", text.substr(0, end), ellipsis);
}

std::string printable_line(std::chrono::system_clock::time_point time, Level level,
                           std::string_view source, std::string_view text) {
    // A bracket would end the source early, and let a client pass for the server.
    auto name = escape_controls(source);
    std::ranges::replace(name, ']', ')');
    return fmt::format("{} {:5} [{}] {}\n", rfc_3339(time),
                       level_names.at(static_cast<std::size_t>(level)), name,
                       escape_controls(text));
}

}  // namespace ecsd::log
