#include "support/model/model_scalar.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

__extension__ using Magnitude = unsigned __int128;

constexpr Magnitude sign_bit = Magnitude{1} << 127U;
constexpr auto most_whole = static_cast<Whole>(sign_bit - 1);
constexpr Whole least_whole = -most_whole - 1;

Magnitude magnitude_of(Whole number) {
    return number < 0 ? Magnitude{0} - static_cast<Magnitude>(number)
                      : static_cast<Magnitude>(number);
}

Whole with_sign(Magnitude magnitude, bool is_negative) {
    if (magnitude >= sign_bit) {
        return is_negative ? least_whole : most_whole;
    }
    return is_negative ? -static_cast<Whole>(magnitude) : static_cast<Whole>(magnitude);
}

Whole combine(Operator how, Whole a, Whole b) {
    const auto x = magnitude_of(a);
    const auto y = magnitude_of(b);
    const bool signs_differ = (a < 0) != (b < 0);
    switch (how) {
        case Operator::plus:
            return b > 0 ? std::min(a, most_whole - b) + b : std::max(a, least_whole - b) + b;
        case Operator::minus:
            return b < 0 ? std::min(a, most_whole + b) - b : std::max(a, least_whole + b) - b;
        case Operator::times:
            return with_sign(y != 0 && x > sign_bit / y ? sign_bit : x * y, signs_differ);
        case Operator::over:
            return with_sign(y != 0 ? x / y : x != 0 ? sign_bit : 0, signs_differ);
        case Operator::min:
            return std::min(a, b);
        case Operator::max:
            return std::max(a, b);
        case Operator::negative:
            return with_sign(x, a > 0);
        case Operator::abs:
            return with_sign(x, false);
        default:
            return a;
    }
}

double combine(Operator how, double a, double b) {
    switch (how) {
        case Operator::plus:
            return a + b;
        case Operator::minus:
            return a - b;
        case Operator::times:
            return a * b;
        case Operator::over:
            return a / b;
        case Operator::negative:
            return -a;
        case Operator::abs:
            return std::abs(a);
        case Operator::floor:
            return std::floor(a);
        case Operator::ceil:
            return std::ceil(a);
        case Operator::round:
            return std::round(a);
        case Operator::sqrt:
            return std::sqrt(a);
        case Operator::min:
        case Operator::max:
            break;
    }
    if (std::isnan(a) || std::isnan(b)) {
        return std::isnan(a) ? b : a;
    }
    const bool is_less = a == b ? std::signbit(a) : a < b;
    return is_less == (how == Operator::min) ? a : b;
}

}  // namespace

Scalar Scalar::of_text(std::string bytes) {
    return {.kind = Kind::text, .text = std::move(bytes)};
}

Scalar Scalar::of_handle(Entity entity) {
    return of_whole(std::uint64_t{entity.slot} << 32U | entity.generation);
}

Scalar Scalar::load(FieldType type, const std::uint8_t* bytes) {
    if (type == FieldType::handle) {
        return of_handle(ecsd::load<Entity>(bytes));
    }
    return visit_number(type, [&]<class T>(T) {
        if constexpr (std::is_integral_v<T>) {
            return of_whole(ecsd::load<T>(bytes));
        } else {
            return of_real(ecsd::load<T>(bytes));
        }
    });
}

bool Scalar::is_nan() const {
    return std::isnan(real);
}

long double Scalar::number() const {
    return kind == Kind::whole ? static_cast<long double>(whole) : real;
}

Entity Scalar::handle() const {
    const auto bits = static_cast<std::uint64_t>(whole);
    return {static_cast<std::uint32_t>(bits >> 32U), static_cast<std::uint32_t>(bits)};
}

std::string Scalar::spelled() const {
    return is_absent()          ? "absent"
           : kind == Kind::text ? '"' + text + '"'
                                : fmt::format("{:.21g}", number());
}

void Scalar::store(FieldType type, std::uint8_t* bytes) const {
    if (type == FieldType::handle) {
        ecsd::store(bytes, handle());
        return;
    }
    visit_number(type, [&]<class T>(T) {
        using Range = std::numeric_limits<T>;
        if constexpr (std::is_integral_v<T>) {
            const auto bounded =
                std::clamp<long double>(std::trunc(number()), Range::min(), Range::max());
            ecsd::store(bytes, is_nan() ? T{0} : static_cast<T>(bounded));
        } else if (!is_nan()) {
            ecsd::store(bytes, static_cast<T>(number()));
        } else if (sizeof(T) == 4) {
            ecsd::store(bytes, std::uint32_t{0x7FC0'0000});
        } else {
            ecsd::store(bytes, std::uint64_t{0x7FF8'0000'0000'0000});
        }
    });
}

std::partial_ordering operator<=>(const Scalar& left, const Scalar& right) {
    if (left.is_absent() || right.is_absent()) {
        return std::partial_ordering::unordered;
    }
    if (left.kind == Scalar::Kind::text) {
        return left.text <=> right.text;
    }
    // Rounding keeps the order of numbers, and may only make two of them equal.
    if (left.number() != right.number() || (left.kind == right.kind && left.whole == right.whole)) {
        return left.number() <=> right.number();
    }
    const auto size_of = [](const Scalar& side) {
        return side.kind == Scalar::Kind::whole ? magnitude_of(side.whole)
                                                : static_cast<Magnitude>(std::abs(side.real));
    };
    return left.number() < 0 ? size_of(right) <=> size_of(left) : size_of(left) <=> size_of(right);
}

bool sorts_before(const Scalar& left, const Scalar& right, bool descends) {
    const auto rank = [](const Scalar& key) { return key.is_absent() ? 2 : key.is_nan() ? 1 : 0; };
    if (rank(left) != rank(right)) {
        return rank(left) < rank(right);
    }
    return descends ? left > right : left < right;
}

Scalar rounded(const Scalar& number, Arithmetic arithmetic) {
    if (number.is_absent()) {
        return number;
    }
    if (arithmetic == Arithmetic::whole) {
        const bool is_whole = number.kind == Scalar::Kind::whole;
        return Scalar::of_whole(is_whole ? number.whole : static_cast<Whole>(number.real));
    }
    return arithmetic == Arithmetic::float32
               ? Scalar::of_real(static_cast<float>(number.number()))
               : Scalar::of_real(static_cast<double>(number.number()));
}

Scalar operate(Operator how, Arithmetic arithmetic, const Scalar& left, const Scalar& right) {
    if (left.is_absent() || right.is_absent()) {
        return {};
    }
    if (arithmetic == Arithmetic::whole) {
        return Scalar::of_whole(combine(how, left.whole, right.whole));
    }
    // A double is so much wider than a float that rounding twice gives what rounding once would.
    const double result =
        combine(how, static_cast<double>(left.real), static_cast<double>(right.real));
    return rounded(Scalar::of_real(result), arithmetic);
}

}  // namespace ecsd::model
