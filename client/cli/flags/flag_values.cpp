#include "cli/flags/flag_values.hpp"

#include <algorithm>
#include <concepts>
#include <type_traits>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "json/number_text.hpp"

namespace ecsd::cli {
namespace {

constexpr std::chrono::milliseconds max_timeout = std::chrono::hours(24 * 365);

Result<void> store(const Flag& flag, const std::string& text, bool& member) {
    if (text != "true") {
        return failure(ErrorCode::invalid_argument, "{} takes no value", flag.name);
    }
    member = true;
    return {};
}

Result<void> store(const Flag& /*flag*/, const std::string& text, std::string& member) {
    member = text;
    return {};
}

Result<void> store(const Flag& /*flag*/, const std::string& text,
                   std::vector<std::string>& member) {
    member.push_back(text);
    return {};
}

template <std::integral Number>
Result<void> store(const Flag& flag, const std::string& text, std::optional<Number>& member) {
    const auto number =
        parse_integer(flag.name, text, std::is_signed_v<Number> ? INT64_MIN : 0, INT64_MAX);
    ECSD_TRY(number);
    member = *number;
    return {};
}

Result<void> store(const Flag& flag, const std::string& text,
                   std::optional<std::chrono::microseconds>& member) {
    const auto duration = parse_duration(text);
    if (!duration) {
        return failure(ErrorCode::invalid_argument, "{}: {}", flag.name, duration.error().message);
    }
    member = *duration;
    return {};
}

Result<void> store(const Flag& flag, const std::string& text,
                   std::optional<std::chrono::milliseconds>& member) {
    const auto duration = parse_duration(text);
    if (!duration || *duration < std::chrono::milliseconds(1) || *duration > max_timeout) {
        return failure(ErrorCode::invalid_argument,
                       "{} takes a duration from 1ms to a year, such as 5s or 2m, not {}",
                       flag.name, in_quotes(text));
    }
    member = std::chrono::round<std::chrono::milliseconds>(*duration);
    return {};
}

Result<void> store(const Flag& flag, const std::string& text,
                   std::optional<WorldPosition>& member) {
    member = parse_position(text);
    if (!member) {
        return failure(ErrorCode::invalid_argument,
                       "{} takes a position, such as 5c1e07a2b94d6f38:812, not {}", flag.name,
                       in_quotes(text));
    }
    return {};
}

Result<void> store(const Flag& flag, const std::string& text, Arguments::Choice& member) {
    const auto choices = split(flag.value, "|");
    const auto found = std::ranges::find(choices, lower_case(text));
    if (found == choices.end()) {
        return failure(ErrorCode::invalid_argument, "{} takes one of {}, not {}.{}", flag.name,
                       name_list(choices), in_quotes(text), suggestion(text, choices));
    }
    member.index = found - choices.begin();
    return {};
}

}  // namespace

bool may_repeat(const Flag& flag) {
    return flag.value.empty() ||
           std::holds_alternative<std::vector<std::string> Arguments::*>(flag.member);
}

Result<void> store_flag(const Flag& flag, const std::string& value, Arguments& arguments) {
    // An unset shell variable must not turn `--if "$test"` into no test at all.
    if (!flag.value.empty() && value.find_first_not_of(" \t\r\n") == std::string::npos) {
        return failure(ErrorCode::invalid_argument, "{} cannot be empty", flag.name);
    }
    return std::visit([&](auto member) { return store(flag, value, arguments.*member); },
                      flag.member);
}

}  // namespace ecsd::cli
