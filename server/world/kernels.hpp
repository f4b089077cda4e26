#pragma once

#include <cstddef>
#include <cstdint>

#include "assignment.hpp"

// The loops that an update is made of. Each does one operation on many numbers, so no compiler can
// fuse or reorder two operations, and the bits are those that docs/updates.md defines.

namespace ecsd::world {

/// How numbers are held between a load and a store. `int64` does not saturate: it stands in for
/// `int128` where no value can overflow it and no divisor can be zero.
enum class Lane : std::uint8_t { int64, int128, float32, float64 };

constexpr std::uint32_t bytes_of(Lane lane) {
    return lane == Lane::int128 ? 16 : lane == Lane::float32 ? 4 : 8;
}

/// Makes `count` numbers at `out`. All may be at any alignment. Lanes lie end to end, and fields
/// `stride` bytes apart.
using Kernel = void (*)(std::byte* out, const std::byte* left, const std::byte* right,
                        std::size_t stride, std::size_t count) noexcept;

/// Every set gives the same results.
enum class Instructions : std::uint8_t { baseline, avx2 };

Instructions best_instructions() noexcept;

/// From the fields at `left` to lanes.
Kernel load_kernel(Instructions instructions, Lane lane, FieldType type);
/// From the lanes at `left` to fields.
Kernel store_kernel(Instructions instructions, Lane lane, FieldType type);
/// From lanes to lanes, for any kind but `field`. A constant repeats the `Term::constant` at
/// `left`.
Kernel term_kernel(Instructions instructions, Lane lane, Term::Kind kind);

}  // namespace ecsd::world
