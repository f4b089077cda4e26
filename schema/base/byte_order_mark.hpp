#pragma once

#include <string_view>

namespace ecsd {

/// Some editors and spreadsheets start a UTF-8 file with this.
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

}  // namespace ecsd
