#include "base/decimal.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <string>

#include <fmt/format.h>

namespace ecsd {
namespace {

bool take_sign(std::string_view& text, char sign) {
    const bool found = text.starts_with(sign);
    text.remove_prefix(found ? 1 : 0);
    return found;
}

std::string_view take_digits(std::string_view& text) {
    const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

/// Zero if there is none. An `e` without digits is left.
std::int64_t take_exponent(std::string_view& text) {
    // No text has enough digits to make up for this one.
    constexpr std::int64_t largest = 1'000'000'000'000;
    auto rest = text;
    if (!take_sign(rest, 'e') && !take_sign(rest, 'E')) {
        return 0;
    }
    const bool is_negative = !take_sign(rest, '+') && take_sign(rest, '-');
    std::int64_t exponent = 0;
    for (const char digit : take_digits(rest)) {
        exponent = std::min(exponent * 10 + (digit - '0'), largest);
        text = rest;
    }
    return is_negative ? -exponent : exponent;
}

template <class Float>
Float nearest_to(const std::string& number) {
    if constexpr (std::same_as<Float, float>) {
        return std::strtof(number.c_str(), nullptr);
    } else if constexpr (std::same_as<Float, double>) {
        return std::strtod(number.c_str(), nullptr);
    } else {
        return std::strtold(number.c_str(), nullptr);
    }
}

}  // namespace

template <class Float>
std::optional<Float> take_decimal(std::string_view& text) {
    auto rest = text;
    const bool is_negative = take_sign(rest, '-');
    const auto whole = take_digits(rest);
    const auto fraction = take_sign(rest, '.') ? take_digits(rest) : "";
    const auto digits = std::string(whole).append(fraction);
    // The C library expects the point of the program's locale, so it is given none.
    const auto number =
        nearest_to<Float>(fmt::format("{}e{}", digits, take_exponent(rest) - std::ssize(fraction)));
    const bool is_too_small = number == 0 && digits.find_first_not_of('0') != std::string::npos;
    if (digits.empty() || is_too_small || std::isinf(number)) {
        return std::nullopt;
    }
    text = rest;
    return is_negative ? -number : number;
}

template std::optional<float> take_decimal(std::string_view&);
template std::optional<double> take_decimal(std::string_view&);
template std::optional<long double> take_decimal(std::string_view&);

}  // namespace ecsd
