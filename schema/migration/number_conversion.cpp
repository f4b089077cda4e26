#include "migration/number_conversion.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

template <class T>
struct Fitted {
    T value;
    bool exact;
};

/// 2 to the power of an integer type's digits: the first number above it, and exact as a double.
template <class Integer>
constexpr double first_above() {
    return 2.0 *
           static_cast<double>(std::uint64_t{1} << (std::numeric_limits<Integer>::digits - 1));
}

template <class To, class Wide>
Fitted<To> fit_integer(Wide value) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_integral_v<Wide>) {
        if (std::in_range<To>(value)) {
            return {static_cast<To>(value), true};
        }
    } else if (std::isnan(value)) {
        return {0, false};
    } else if (value >= static_cast<double>(Limits::min()) && value < first_above<To>()) {
        const auto whole = static_cast<To>(value);
        return {whole, static_cast<double>(whole) == value};
    }
    return {value > 0 ? Limits::max() : Limits::min(), false};
}

template <class To, class Wide>
Fitted<To> fit_float(Wide value) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_integral_v<Wide>) {
        const auto near = static_cast<To>(value);
        return {near, near < first_above<Wide>() && static_cast<Wide>(near) == value};
    } else {
        // Processors differ in what they keep of a NaN.
        if (std::isnan(value)) {
            return {Limits::quiet_NaN(), true};
        }
        if (std::abs(value) > Limits::max() && !std::isinf(value)) {
            return {value > 0 ? Limits::max() : Limits::lowest(), false};
        }
        return {static_cast<To>(value), static_cast<To>(value) == value};
    }
}

template <class To, class Wide>
Fitted<To> fit_number(Wide value) {
    if constexpr (std::is_same_v<To, bool>) {
        return {value != 0 && !std::isnan(value), value == 0 || value == 1};
    } else if constexpr (std::is_integral_v<To>) {
        return fit_integer<To>(value);
    } else {
        return fit_float<To>(value);
    }
}

// A batch is passed by value, so that the compiler knows that stores leave it alone.
template <class To, class Wide>
void store_fitted(const Wide* values, ValueBatch batch) {
    for (std::size_t i = 0; i < batch.count; ++i) {
        const auto fitted = fit_number<To>(values[i]);
        store(batch.to + i * batch.to_stride, fitted.value);
        if (!fitted.exact) {
            batch.loses[i] = 1;
        }
    }
}

template <class Wide>
void store_as(FieldType type, const Wide* values, const ValueBatch& batch) {
    if (type == FieldType::boolean) {
        store_fitted<bool>(values, batch);
    } else {
        visit_number(type, [&]<class To>(To) { store_fitted<To>(values, batch); });
    }
}

}  // namespace

// It goes by way of one of three wide types, which keeps the pairs of types few.
void convert_numbers(FieldType from, FieldType to, const ValueBatch& batch) {
    visit_number(from, [&]<class From>(From) {
        using Integer =
            std::conditional_t<std::is_same_v<From, std::uint64_t>, std::uint64_t, std::int64_t>;
        using Wide = std::conditional_t<std::is_integral_v<From>, Integer, double>;
        std::array<Wide, ValueBatch::max_count> values;
        values[0] = 0;
        for (std::size_t i = 0; i < batch.count; ++i) {
            values[i] = +load<From>(batch.from + i * batch.from_stride);
        }
        store_as(to, values.data(), batch);
    });
}

bool always_fits(FieldType from, FieldType to) {
    const auto digits_and_sign = [](FieldType type) {
        return visit_number(type, [&]<class T>(T) {
            return std::pair{type == FieldType::boolean ? 1 : std::numeric_limits<T>::digits,
                             std::is_signed_v<T>};
        });
    };
    const auto [from_digits, from_signed] = digits_and_sign(from);
    const auto [to_digits, to_signed] = digits_and_sign(to);
    return to_digits >= from_digits && (to_signed || !from_signed) &&
           (is_float(to) || !is_float(from));
}

}  // namespace ecsd
