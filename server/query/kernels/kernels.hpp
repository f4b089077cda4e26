#pragma once

#include <cstddef>
#include <cstdint>

#include "query/vocabulary.hpp"

// The loops that expressions are made of. Their bits are those that docs/reference/language.md
// defines, provided that the compiler is told not to fuse a multiplication with an addition.

namespace ecsd::query {

/// How numbers are held between a load and a store. `int64` does not saturate: it stands in for
/// `int128` where no value can overflow it and no divisor can be zero. A truth is a byte of 0 or 1,
/// and a text is a `std::string_view`.
enum class Lane : std::uint8_t { int64, int128, float32, float64, truth, text };

constexpr std::uint32_t bytes_of(Lane lane) {
    return lane == Lane::int128 || lane == Lane::text ? 16
           : lane == Lane::float32                    ? 4
           : lane == Lane::truth                      ? 1
                                                      : 8;
}

/// What one call of a kernel works on. Numbers may be at any alignment, and lie a step of bytes
/// apart. A step of 0 repeats one number. `out` may be the same as an operand.
struct Operands {
    std::byte* out;
    const std::byte* left;
    const std::byte* right;
    std::size_t out_step;
    std::size_t left_step;
    std::size_t right_step;
    std::size_t count;
};

using Kernel = void (*)(const Operands& operands) noexcept;

/// Every set gives the same results, and a test chooses each to show it. Kernels are templates,
/// which Clang cannot clone as world/vector_code.hpp has it clone plain functions.
enum class Instructions : std::uint8_t { baseline, avx2 };

Instructions best_instructions() noexcept;

/// From the fields at `left` to lanes.
Kernel load_kernel(Instructions instructions, Lane lane, FieldType type);
/// From the lanes at `left` to fields.
Kernel store_kernel(Instructions instructions, Lane lane, FieldType type);
/// From lanes to lanes. A lane of floats comes out just as it would be stored.
Kernel operator_kernel(Instructions instructions, Lane lane, Op kind);

/// From lanes to truths, which lie end to end.
Kernel comparison_kernel(Instructions instructions, Lane lane, Comparison comparison);

/// For lanes of floats: adds `left * right` to `out`, or subtracts it. It rounds twice.
Kernel accumulate_kernel(Instructions instructions, Lane lane, Op kind);

}  // namespace ecsd::query
