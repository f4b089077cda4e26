#include "flags/flag_types.hpp"

#include <charconv>

#include "base/text.hpp"

namespace ecsd {
namespace {

/// Zero unless `unit` is empty, B, or like K, KB or KiB, which are the same.
std::uint64_t unit_bytes(std::string_view unit) {
    const auto name = lower_case(unit.substr(unit.starts_with(' ') ? 1 : 0));
    std::uint64_t bytes = 1;
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        if (name == prefix || name == prefix + "b" || (bytes > 1 && name == prefix + "ib")) {
            return bytes;
        }
        bytes *= kibibyte;
    }
    return 0;
}

}  // namespace

CLI::Validator decimal_within(std::uint64_t least, std::uint64_t most, bool is_size) {
    const auto show = [=](std::uint64_t n) { return is_size ? byte_size(n) : std::to_string(n); };
    const auto normalise = [=](std::string& text) {
        std::uint64_t number = 0;
        const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        const auto scale = is_size || *unit == '\0' ? unit_bytes(unit) : 0;
        if (error != std::errc{} || scale == 0 || number > most / scale || number * scale < least) {
            return fmt::format("{} is not a whole number from {} to {}", in_quotes(text),
                               show(least), show(most));
        }
        text = std::to_string(number * scale);
        return std::string();
    };
    return {normalise, ""};
}

std::string check_directory(const std::string& path) {
    return path.empty() ? "name a directory" : "";
}

void add_size(CLI::App& app, const std::string& flag, std::uint64_t& value, std::uint64_t most,
              const std::string& help, std::uint64_t least, const std::string& usual) {
    app.add_option(flag, value,
                   fmt::format("{} (default: {})", help, usual.empty() ? byte_size(value) : usual))
        ->transform(decimal_within(least, most, true))
        ->type_name("SIZE")
        ->group("Limits");
}

}  // namespace ecsd
