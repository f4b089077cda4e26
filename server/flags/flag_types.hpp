#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"

// The kinds of value that flags take. Each flag writes to its variable, which must outlive parsing.

namespace ecsd {

inline constexpr std::uint64_t least_flag_bytes = 256 * kibibyte;
inline constexpr std::uint64_t most_flag_bytes = 1024 * gibibyte;

/// CLI11's own checks read 010 as octal, and cap a number that overflows. A size may have a unit.
CLI::Validator decimal_within(std::uint64_t least, std::uint64_t most, bool is_size);

/// For a flag's callback, which reports an error by throwing it.
template <class T>
T value_for(const std::string& flag, Result<T> parsed) {
    if (!parsed) {
        throw CLI::ValidationError(flag, parsed.error().message);
    }
    return *std::move(parsed);
}

std::string check_directory(const std::string& path);

/// Help lists these two under "Limits", with `value` as the default unless `usual` describes it.
void add_count(CLI::App& app, const std::string& flag, auto& value, std::int64_t least,
               std::int64_t most, const std::string& help) {
    app.add_option(flag, value, fmt::format("{} (default: {})", help, value))
        ->transform(decimal_within(least, most, false))
        ->type_name("N")
        ->group("Limits");
}
void add_size(CLI::App& app, const std::string& flag, std::uint64_t& value, std::uint64_t most,
              const std::string& help, std::uint64_t least = least_flag_bytes,
              const std::string& usual = {});

/// A flag with a value or, with no dashes in its name, an operand. `Text` may be optional.
template <class Text>
CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& type, Text& text,
                      const std::string& help) {
    return app
        .add_option_function<std::string>(
            name, [&text](const std::string& value) { text = value; }, help)
        ->type_name(type);
}

}  // namespace ecsd
