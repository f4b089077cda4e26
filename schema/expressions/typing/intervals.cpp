#include "expressions/typing/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace ecsd::expressions {
namespace {

constexpr Exact infinity = std::numeric_limits<Exact>::infinity();

/// The nearest value of `T`, range aside, at or beyond `bound` in a direction. With `strict`,
/// not at it.
template <class T>
Exact nearest(Exact bound, Exact direction, bool strict) {
    if constexpr (std::is_floating_point_v<T>) {
        if (strict && bound == direction) {
            return std::numeric_limits<Exact>::quiet_NaN();
        }
        return strict ? std::nextafter(static_cast<T>(bound), static_cast<T>(direction)) : bound;
    } else if (direction > 0) {
        return strict ? std::floor(bound) + 1 : std::ceil(bound);
    } else {
        return strict ? std::ceil(bound) - 1 : std::floor(bound);
    }
}

template <class T>
Bits bounds_of(Comparison comparison, Exact constant) {
    using enum Comparison;
    Exact low = -infinity;
    Exact high = infinity;
    if (comparison != less && comparison != less_equal) {
        low = nearest<T>(constant, infinity, comparison == greater);
    }
    if (comparison != greater && comparison != greater_equal) {
        high = nearest<T>(constant, -infinity, comparison == less);
    }
    if constexpr (std::is_integral_v<T>) {
        low = std::max<Exact>(low, std::numeric_limits<T>::min());
        high = std::min<Exact>(high, std::numeric_limits<T>::max());
    }
    const bool holds_any = low <= high;
    return {bits_of(holds_any ? static_cast<T>(low) : T{1})[0],
            bits_of(holds_any ? static_cast<T>(high) : T{0})[0]};
}

}  // namespace

void set_interval(Node& within, Comparison comparison, Exact constant) {
    within.comparison = comparison == Comparison::not_equal ? comparison : Comparison::equal;
    within.bits =
        visit_number(within.stored, [&]<class T>(T) { return bounds_of<T>(comparison, constant); });
}

}  // namespace ecsd::expressions
