#include "json/number_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <limits>
#include <optional>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

/// A number taken apart: the digits of `whole` and `fraction`, times ten to the `exponent`.
struct Decimal {
    bool negative = false;
    std::string_view whole;
    std::string_view fraction;
    std::int64_t exponent = 0;
};

bool take(std::string_view& text, char wanted) {
    const bool found = text.starts_with(wanted);
    text.remove_prefix(found ? 1 : 0);
    return found;
}

/// True for a minus sign.
bool take_sign(std::string_view& text) {
    return !take(text, '+') && take(text, '-');
}

std::string_view take_digits(std::string_view& text) {
    const auto end = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; });
    const std::string_view digits(text.begin(), end);
    text.remove_prefix(digits.size());
    return digits;
}

std::optional<Decimal> split_decimal(std::string_view text) {
    // Further than any text is long, so a larger exponent would give the same answer.
    static constexpr std::int64_t exponent_bound = std::int64_t{1} << 48;
    Decimal number{.negative = take_sign(text), .whole = take_digits(text)};
    if (take(text, '.')) {
        number.fraction = take_digits(text);
    }
    if (take(text, 'e') || take(text, 'E')) {
        const bool negative = take_sign(text);
        const auto digits = take_digits(text);
        if (digits.empty()) {
            return std::nullopt;
        }
        for (const char digit : digits) {
            number.exponent = std::min(number.exponent * 10 + (digit - '0'), exponent_bound);
        }
        number.exponent *= negative ? -1 : 1;
    }
    if (!text.empty() || (number.whole.empty() && number.fraction.empty())) {
        return std::nullopt;
    }
    return number;
}

NumberFault magnitude_of(const Decimal& number, std::uint64_t& magnitude) {
    const auto append = [&](int digit) {
        return !__builtin_mul_overflow(magnitude, 10, &magnitude) &&
               !__builtin_add_overflow(magnitude, digit, &magnitude);
    };
    auto places = std::ssize(number.whole) + number.exponent;
    for (const auto digits : {number.whole, number.fraction}) {
        for (const char digit : digits) {
            if (places <= 0 && digit != '0') {
                return NumberFault::not_whole;
            }
            if (places-- > 0 && !append(digit - '0')) {
                return NumberFault::out_of_range;
            }
        }
    }
    for (; places > 0 && magnitude != 0; --places) {
        if (!append(0)) {
            return NumberFault::out_of_range;
        }
    }
    return NumberFault::none;
}

template <std::integral T>
NumberFault read_as(std::string_view text, T& value) {
    const auto number = split_decimal(text);
    if (!number) {
        return NumberFault::not_a_number;
    }
    std::uint64_t magnitude = 0;
    if (const auto fault = magnitude_of(*number, magnitude); fault != NumberFault::none) {
        return fault;
    }
    const bool wraps = number->negative ? __builtin_sub_overflow(0, magnitude, &value)
                                        : __builtin_add_overflow(0, magnitude, &value);
    return wraps ? NumberFault::out_of_range : NumberFault::none;
}

template <std::floating_point T>
NumberFault read_as(std::string_view text, T& value) {
    if (!text.starts_with("+-")) {
        take(text, '+');
    }
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size()) {
        return NumberFault::not_a_number;
    }
    if (std::isnan(value)) {
        value = std::numeric_limits<T>::quiet_NaN();
    }
    return error == std::errc{} ? NumberFault::none : NumberFault::out_of_range;
}

/// Returns what it appended.
template <class T>
std::string_view append_shortest(std::string& out, T value) {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
    const auto size = static_cast<std::size_t>(end - text.data());
    out.append(text.data(), size);
    return std::string_view(out).substr(out.size() - size);
}

template <std::integral T>
void write_as(std::string& out, T value) {
    if constexpr (sizeof value == sizeof(std::uint64_t)) {
        out += '"';
        append_shortest(out, value);
        out += '"';
    } else {
        append_shortest(out, value);
    }
}

template <std::floating_point T>
void write_as(std::string& out, T value) {
    if (std::isnan(value)) {
        out += R"("NaN")";
    } else if (std::isinf(value)) {
        out += value > 0 ? R"("Infinity")" : R"("-Infinity")";
    } else if (std::ranges::none_of(append_shortest(out, value),
                                    [](char c) { return c == '.' || c == 'e'; })) {
        out += ".0";
    }
}

}  // namespace

NumberFault read_number(FieldType type, std::string_view text, std::byte* bytes) {
    return visit_number(type, [&](auto value) {
        const auto fault = read_as(text, value);
        if (fault == NumberFault::none) {
            store(bytes, value);
        }
        return fault;
    });
}

void write_number(std::string& out, FieldType type, const std::byte* bytes) {
    visit_number(type, [&]<class T>(T) { write_as(out, load<T>(bytes)); });
}

void write_bare_number(std::string& out, FieldType type, const std::byte* bytes) {
    visit_number(type, [&]<class T>(T) {
        const auto value = load<T>(bytes);
        if (std::floating_point<T> && std::isfinite(value)) {
            write_as(out, value);
        } else if (std::isnan(value)) {
            out += "nan";
        } else {
            append_shortest(out, value);
        }
    });
}

std::string number_range(FieldType type) {
    return visit_number(type, []<class T>(T) {
        using Limits = std::numeric_limits<T>;
        if constexpr (std::floating_point<T>) {
            return fmt::format("zero, or a magnitude from {} to {}", Limits::denorm_min(),
                               Limits::max());
        } else {
            return fmt::format("{} to {}", +Limits::min(), +Limits::max());
        }
    });
}

}  // namespace ecsd
