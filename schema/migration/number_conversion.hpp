#pragma once

#include <cstddef>
#include <cstdint>

#include <ecsd/component.hpp>

namespace ecsd {

/// The same part of each of some values, before and after a conversion. It is small enough to stay
/// in the cache while one step after another runs over it.
struct ValueBatch {
    static constexpr std::size_t max_count = 256;

    const std::byte* from;
    std::size_t from_stride;
    std::byte* to;
    std::size_t to_stride;
    std::size_t count;
    /// One for each value: set to 1 where data is lost.
    std::uint8_t* loses;

    ValueBatch at(std::size_t from_offset, std::size_t to_offset) const {
        return {from + from_offset, from_stride, to + to_offset, to_stride, count, loses};
    }
};

/// Between numbers and booleans, by docs/reference/migration-rules.md.
void convert_numbers(FieldType from, FieldType to, const ValueBatch& batch);

/// Whether every value of `from` is one of `to`.
bool always_fits(FieldType from, FieldType to);

}  // namespace ecsd
