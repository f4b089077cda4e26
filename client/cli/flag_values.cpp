#include "flag_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "failure.hpp"
#include "name_match.hpp"
#include "number_text.hpp"

namespace ecsd::cli {
namespace {

constexpr std::chrono::milliseconds max_duration = std::chrono::hours(24 * 365);

template <class Number>
bool read_into(Number& number, FieldType type, std::string_view text) {
    return read_number(type, text, reinterpret_cast<std::byte*>(&number)) == NumberFault::none;
}

Result<void> store(const Flag& /*flag*/, const std::string& /*text*/, bool& member) {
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

Result<void> store(const Flag& flag, const std::string& text,
                   std::optional<std::uint64_t>& member) {
    std::int64_t number = 0;
    if (!read_into(number, FieldType::int64, text) || number < 0) {
        return failure(ErrorCode::invalid_argument, "{} takes a whole number from 0 to {}, not {}",
                       flag.name, INT64_MAX, in_quotes(text));
    }
    member = number;
    return {};
}

Result<void> store(const Flag& flag, const std::string& text,
                   std::optional<std::chrono::milliseconds>& member) {
    static constexpr std::array<std::pair<std::string_view, double>, 5> units{
        {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"", 1e3}}};
    const auto lowered = lower_case(text);
    const auto& [unit, unit_ms] = *std::ranges::find_if(
        units, [&](const auto& candidate) { return lowered.ends_with(candidate.first); });
    double number = 0;
    const bool read =
        read_into(number, FieldType::float64, lowered.substr(0, lowered.size() - unit.size()));
    const double ms = number * unit_ms;
    if (!read || std::isnan(ms) || ms < 1 || ms > static_cast<double>(max_duration.count())) {
        return failure(ErrorCode::invalid_argument,
                       "{} takes a duration from 1ms to a year, such as 5s or 2m, not {}",
                       flag.name, in_quotes(text));
    }
    member = std::chrono::milliseconds(std::llround(ms));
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

Result<void> store_flag(const Flag& flag, std::span<const std::string> values,
                        Arguments& arguments) {
    const bool repeats = flag.value.empty() ||
                         std::holds_alternative<std::vector<std::string> Arguments::*>(flag.member);
    if (values.size() > 1 && !repeats) {
        return failure(ErrorCode::invalid_argument, "{} can be given only once", flag.name);
    }
    for (const auto& value : values) {
        // An unset shell variable must not turn `--if "$test"` into no test at all.
        if (!flag.value.empty() && value.find_first_not_of(" \t\r\n") == std::string::npos) {
            return failure(ErrorCode::invalid_argument, "{} cannot be empty", flag.name);
        }
        ECSD_TRY(std::visit([&](auto member) { return store(flag, value, arguments.*member); },
                            flag.member));
    }
    return {};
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

}  // namespace ecsd::cli
