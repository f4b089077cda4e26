#include <array>
#include <cstddef>

#include <ecsd/log_lines.hpp>

namespace ecsd {

std::string_view to_string(LogLevel level) {
    static constexpr std::array<std::string_view, 4> names{"debug", "info", "warn", "error"};
    const auto index = static_cast<std::size_t>(level);
    return index < names.size() ? names[index] : "unknown";
}

}  // namespace ecsd
