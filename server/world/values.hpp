#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <ecsd/component.hpp>

#include "base/raw_bytes.hpp"

// What a transaction is given to write. These view a request's or a record's bytes.

namespace ecsd::world {

/// Numbers at any alignment: one for each entity, or one for all, or none, which reads as zero.
template <class T>
struct Numbers {
    std::span<const std::byte> bytes;

    static Numbers of(std::span<const T> numbers) noexcept { return {std::as_bytes(numbers)}; }
    /// It views `number`.
    static Numbers unless_zero(const T& number) noexcept {
        return of({&number, number != 0 ? 1U : 0U});
    }

    std::size_t size() const noexcept { return bytes.size() / sizeof(T); }
    bool empty() const noexcept { return bytes.empty(); }
    bool fits(std::size_t entities) const noexcept { return size() <= 1 || size() == entities; }

    T operator[](std::size_t index) const noexcept {
        return empty() ? T{} : load<T>(bytes.data() + (size() > 1 ? index * sizeof(T) : 0));
    }
};

/// Bytes to write into one component of many entities. They are already normalised.
struct Values {
    ComponentId component{};
    /// The part of each struct to write. For any other kind the size is 0, except in an `Edit` that
    /// has one element for each entity and no offsets.
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    /// `data` is one part for all entities, and not one for each.
    bool uniform = false;
    std::span<const std::byte> data;
    /// Where each entity's bytes start, and where the last's end.
    Numbers<std::uint32_t> offsets{};
    /// For an array ring: its length, or 0 for the one that it has.
    Numbers<std::uint32_t> capacities{};

    std::size_t stride() const noexcept { return uniform ? 0 : size; }

    /// How many values of variable size it holds.
    std::size_t count() const noexcept {
        if (uniform) {
            return 1;
        }
        return offsets.empty() ? 0 : offsets.size() - 1;
    }

    /// One entity's bytes.
    std::span<const std::byte> operator[](std::size_t index) const noexcept {
        if (uniform) {
            return data;
        }
        return offsets.empty() ? data.subspan(index * size, size)
                               : data.subspan(offsets[index], offsets[index + 1] - offsets[index]);
    }
};

/// One edit to a collection of many entities. Its kinds' numbers are stored in journals. A
/// `switch` on them has no `default`, so that a new kind does not compile until each knows it.
struct Edit {
    enum class Kind : std::uint8_t {
        /// Adds `elements`, and the component where that is absent. Then keeps at most `numbers`
        /// of the newest, unless that is negative.
        push = 1,
        /// Removes `numbers` elements.
        pop_oldest = 2,
        pop_newest = 3,
        /// Keeps at most `numbers` of the newest.
        trim = 4,
        /// At the index in `numbers`, which counts from the end if it is negative.
        set_at = 5,
        erase_at = 6,
        /// Removes the oldest that equals the one in `elements`.
        erase_value = 7,
        /// Adds an element so that it has the index in `numbers`. A full ring then drops its
        /// oldest.
        insert = 8,
    };

    Kind kind = Kind::push;
    /// It names the component even for a kind that takes no elements.
    Values elements;
    Numbers<std::int64_t> numbers{};

    /// Whether an entity that lacks the component gets it. If not, each must have it.
    bool adds_component() const noexcept { return kind == Kind::push; }
};

}  // namespace ecsd::world
