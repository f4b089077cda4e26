#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ecsd::test {

inline std::string repeated(std::string_view part, std::size_t times) {
    std::string text;
    while (times-- > 0) {
        text += part;
    }
    return text;
}

/// Replaces the first `from`. It throws if there is none.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
    return text.replace(text.find(from), from.size(), to);
}

}  // namespace ecsd::test
