#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "query/vocabulary.hpp"

// Integers are exact to 128 bits, but nearly all are computed in 64. A magnitude of `n` bits says
// that every value is above -2^n and below 2^n.

namespace ecsd::query {

/// Up to this magnitude, no operator overflows an `int64`.
inline constexpr unsigned most_narrow_bits = 63;

inline unsigned magnitude_of(Int128 value) {
    const Int128 size = value < 0 ? ~value : value;
    if (size > INT64_MAX) {
        return 128;
    }
    return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(size))) +
           (value < 0 ? 1 : 0);
}

/// Of an operator's result, if no divisor is zero.
constexpr unsigned magnitude_after(Op op, unsigned left, unsigned right) {
    return op == Op::multiply
               ? left + right
               : std::max(left, right) + (op == Op::add || op == Op::subtract ? 1 : 0);
}

}  // namespace ecsd::query
