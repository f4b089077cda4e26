#include "query/execution/keys.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "query/execution/predicates.hpp"
#include "query/kernels/lane_arithmetic.hpp"
#include "types/field.hpp"

namespace ecsd::query {
namespace {

template <class T>
using SignedBits = std::make_signed_t<lanes::Bits<T>>;

/// Negative floats run backwards as integers. Doing this twice undoes it.
template <class Integer>
Integer straightened(Integer bits) {
    return bits < 0 ? bits ^ std::numeric_limits<Integer>::max() : bits;
}

template <class T>
Values float_keys(Values floats, Direction direction, std::size_t count) {
    using Range = std::numeric_limits<SignedBits<T>>;
    const auto nan_key = direction == Direction::ascending ? Range::max() : Range::min();
    Values keys = Values::make(Lane::int64, count);
    for (std::size_t i = 0; i < count; ++i) {
        const T number = floats.at<T>(i) + T{0};
        const auto key = straightened(std::bit_cast<SignedBits<T>>(number));
        store(keys.own_part(0) + i * sizeof(std::int64_t),
              std::int64_t{std::isnan(number) ? nan_key : key});
    }
    keys.inherit_absence(floats, count);
    return keys;
}

}  // namespace

Values as_keys(Values values, Direction direction, std::size_t count) {
    switch (values.lane) {
        case Lane::float32:
            return float_keys<float>(std::move(values), direction, count);
        case Lane::float64:
            return float_keys<double>(std::move(values), direction, count);
        case Lane::truth:
            return converted(std::move(values), Lane::int64, count);
        default:
            return values;
    }
}

std::strong_ordering KeyOrder::operator()(const Key& left, const Key& right,
                                          world::Budget& work) const {
    if (!left.is_present || !right.is_present) {
        return right.is_present <=> left.is_present;
    }
    const bool ascends = direction == Direction::ascending;
    const Key& low = ascends ? left : right;
    const Key& high = ascends ? right : left;
    if (!is_text) {
        return low.integer() <=> high.integer();
    }
    work.spend(std::min(low.text().size(), high.text().size()) / text_bytes_per_step);
    return low.text() <=> high.text();
}

bool store_key(const Key& key, FieldType type, std::byte* out) {
    const Int128 integer = key.integer();
    if (type == FieldType::handle) {
        store(out, expressions::handle_from(static_cast<std::int64_t>(integer)));
        return true;
    }
    return visit_number(type, [&]<class T>(T) {
        if constexpr (std::is_floating_point_v<T>) {
            const auto bits = straightened(static_cast<SignedBits<T>>(integer));
            store(out, lanes::stored_as<T>(std::bit_cast<T>(bits)));
            return true;
        } else {
            store(out, static_cast<T>(integer));
            return static_cast<T>(integer) == integer;
        }
    });
}

}  // namespace ecsd::query
