#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "query/execution/values.hpp"
#include "world/budget.hpp"

// To be sorted or grouped, every value that is not text becomes an integer in the same order.

namespace ecsd::query {

enum class Direction : std::uint8_t { ascending, descending };

/// Values in `int64`, `int128` or `text`. -0 becomes 0, and NaN comes last in the direction.
Values as_keys(Values values, Direction direction, std::size_t count);

/// One of those values. A text views the world, or an expression.
struct Key {
    Bits bits{};
    bool is_present = false;

    static Key at(const Values& keys, std::size_t row) {
        if (!keys.has(row)) {
            return {};
        }
        return {keys.lane == Lane::int64 ? expressions::bits_of(Int128{keys.at<std::int64_t>(row)})
                                         : keys.at<Bits>(row),
                true};
    }

    Int128 integer() const { return load<Int128>(bits.data()); }
    std::string_view text() const { return load<std::string_view>(bits.data()); }
};

/// How the keys of one term compare. Those that are absent come last, in either direction.
struct KeyOrder {
    bool is_text = false;
    Direction direction = Direction::ascending;

    std::strong_ordering operator()(const Key& left, const Key& right, world::Budget& work) const;
};

/// Writes a key that is not text as a field of this type. False if it does not fit.
bool store_key(const Key& key, FieldType type, std::byte* out);

}  // namespace ecsd::query
