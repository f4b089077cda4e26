#pragma once

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include "query/vocabulary.hpp"

// The arithmetic of docs/reference/language.md, on single numbers.

namespace ecsd::query::lanes {

static_assert(std::numeric_limits<float>::is_iec559 && FLT_EVAL_METHOD == 0,
              "each operation must round to its own type");

constexpr Int128 int128_max = (Int128{INT64_MAX} << 64) | UINT64_MAX;

constexpr Int128 saturated(bool is_negative) {
    return is_negative ? -int128_max - 1 : int128_max;
}

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// A NaN loses to any number, and -0 is less than +0. It has no branches, so that it vectorises.
template <bool IsMin, class T>
[[gnu::always_inline]] inline T float_extreme(T left, T right) {
    const auto a = std::bit_cast<Bits<T>>(left);
    const auto b = std::bit_cast<Bits<T>>(right);
    const auto mask = [](bool is_set) { return Bits<T>{0} - Bits<T>{is_set}; };
    const auto takes_right = mask(IsMin ? right < left : right > left) | mask(std::isnan(left));
    const auto chosen = (b & takes_right) | (a & ~takes_right);
    const auto equal = mask(left == right);
    return std::bit_cast<T>(IsMin ? chosen | (b & equal) : chosen & (b | ~equal));
}

template <Op Kind>
[[gnu::always_inline]] inline Int128 saturating(Int128 left, Int128 right) {
    using enum Op;
    Int128 result = 0;
    if constexpr (Kind == add) {
        return __builtin_add_overflow(left, right, &result) ? saturated(left < 0) : result;
    } else if constexpr (Kind == subtract) {
        return __builtin_sub_overflow(left, right, &result) ? saturated(left < 0) : result;
    } else if constexpr (Kind == multiply) {
        return __builtin_mul_overflow(left, right, &result) ? saturated((left < 0) != (right < 0))
                                                            : result;
    } else if constexpr (Kind == negate) {
        return saturating<subtract>(0, left);
    } else if (right == 0) {
        return left == 0 ? 0 : saturated(left < 0);
    } else {
        return right == -1 ? saturating<subtract>(0, left) : left / right;
    }
}

/// An integer is whole already, and is never given to `sqrt`.
template <Op Kind, class T>
[[gnu::always_inline]] inline T function_of(T value) {
    if constexpr (std::is_same_v<T, Int128>) {
        return Kind == Op::abs && value < 0 ? saturating<Op::negate>(value, 0) : value;
    } else if constexpr (Kind == Op::abs) {
        return std::abs(value);
    } else if constexpr (std::is_integral_v<T>) {
        return value;
    } else if constexpr (Kind == Op::sqrt) {
        return std::sqrt(value);
    } else if constexpr (Kind == Op::floor) {
        return std::floor(value);
    } else if constexpr (Kind == Op::ceil) {
        return std::ceil(value);
    } else {
        return std::round(value);
    }
}

/// An operator of one operand ignores `right`.
template <Op Kind, class T>
[[gnu::always_inline]] inline T compute(T left, T right) {
    using enum Op;
    if constexpr (Kind == abs || Kind == sqrt || Kind == floor || Kind == ceil || Kind == round) {
        return function_of<Kind>(left);
    } else if constexpr ((Kind == min || Kind == max) && std::is_floating_point_v<T>) {
        return float_extreme<Kind == min>(left, right);
    } else if constexpr (Kind == min || Kind == max) {
        return (left < right) == (Kind == min) ? left : right;
    } else if constexpr (std::is_same_v<T, Int128>) {
        return saturating<Kind>(left, right);
    } else if constexpr (Kind == negate) {
        return -left;
    } else if constexpr (Kind == add) {
        return left + right;
    } else if constexpr (Kind == subtract) {
        return left - right;
    } else if constexpr (Kind == multiply) {
        return left * right;
    } else {
        return left / right;
    }
}

/// What a field of type `To` holds once it is given `value`.
template <class To, class T>
[[gnu::always_inline]] inline To stored_as(T value) {
    constexpr To least = std::numeric_limits<To>::lowest();
    constexpr To most = std::numeric_limits<To>::max();
    if constexpr (std::is_floating_point_v<To>) {
        constexpr auto nan = static_cast<Bits<To>>(sizeof(To) == 4 ? 0x7FC0'0000 : 0x7FF8ULL << 48);
        const auto rounded = static_cast<To>(value);
        return std::isnan(rounded) ? std::bit_cast<To>(nan) : rounded;
    } else if constexpr (std::is_floating_point_v<T>) {
        // A 64-bit `most` rounds up to a power of two, which is the first value that does not fit.
        if (value >= static_cast<T>(most)) {
            return most;
        }
        return value > static_cast<T>(least) ? static_cast<To>(value)
               : std::isnan(value)           ? To{0}
                                             : least;
    } else {
        constexpr T bound = sizeof(To) < sizeof(T) ? static_cast<T>(most) : T{INT64_MAX};
        return static_cast<To>(std::clamp<T>(value, least, bound));
    }
}

/// Calls `visitor` with a function object such as `std::less`.
template <class Visitor>
auto visit_relation(Comparison comparison, Visitor visitor) {
    switch (comparison) {
        case Comparison::equal:
            return visitor(std::equal_to{});
        case Comparison::not_equal:
            return visitor(std::not_equal_to{});
        case Comparison::less:
            return visitor(std::less{});
        case Comparison::less_equal:
            return visitor(std::less_equal{});
        case Comparison::greater:
            return visitor(std::greater{});
        case Comparison::greater_equal:
            break;
    }
    return visitor(std::greater_equal{});
}

}  // namespace ecsd::query::lanes
