#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ecsd/component.hpp>

#include "migration/number_conversion.hpp"

namespace ecsd {

/// How one number, enum, handle or struct becomes another. `ValuePlanner` makes these.
struct ValueConversion {
    enum class Kind : std::uint8_t { copy, number, enumeration, structure };

    /// What becomes of a field of the old struct.
    struct Part {
        const Field* from;
        /// Both are null if it is dropped.
        const Field* to = nullptr;
        const ValueConversion* element = nullptr;

        /// How many of its elements are carried over: the first ones.
        std::size_t kept() const;

        /// The first thing that this value of the field loses, as `convert` says it.
        std::string loss(const std::byte* value) const;
    };

    struct Run {
        std::size_t from;
        std::size_t to;
        std::size_t size;
    };

    Kind kind = Kind::copy;
    /// Only their types count.
    Field from;
    Field to;
    bool may_lose = false;

    /// For each value of the old enum: the new one with its name, or that had it.
    std::vector<std::optional<std::int64_t>> namesakes{};

    /// One for each field of the old struct.
    std::vector<Part> parts{};
    /// The parts that need no conversion, joined where they touch.
    std::vector<Run> copies{};
    /// What is new and not zero, copied from `initial`.
    std::vector<Run> fills{};
    std::vector<std::byte> initial{};

    /// Values end to end. `loses` has an entry for each, set to 1 where data is lost.
    void convert(const std::byte* source, std::byte* target, std::span<std::uint8_t> loses) const;

    /// The same for the elements of a vector or, unless `indexed`, for one value. Returns the first
    /// loss as the end of a path and a phrase, such as `[2].hp: 300 does not fit a byte`.
    std::string convert(std::span<const std::byte> source, std::byte* target, bool indexed,
                        std::size_t first_index = 0) const;
};

/// `: 5 is dropped`, for a value of this field's type.
std::string dropped_phrase(const Field& field, const std::byte* value);

}  // namespace ecsd
