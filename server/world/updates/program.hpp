#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "expressions/assignment.hpp"
#include "world/updates/kernels.hpp"

namespace ecsd::world {

/// Assignments, compiled to a series of loops over blocks of numbers that stay in the cache.
///
/// Assignments that do the same to each field of their structs in turn, as to x, y and z, become
/// one, over columns that are seen as plain arrays of numbers.
class Program {
public:
    /// A component that the assignments name.
    struct Input {
        ComponentId component;
        std::uint32_t cell_bytes;
        /// The part of each cell outside which nothing is written. Empty if it is only read.
        std::uint32_t written_begin = UINT32_MAX;
        std::uint32_t written_end = 0;

        bool is_written() const noexcept { return written_begin < written_end; }
    };

    /// The assignments must fit the catalog. Neither need outlive the call.
    Program(std::span<const Assignment> assignments, const Catalog& catalog,
            Instructions instructions = best_instructions());

    /// In the order of their ids.
    std::span<const Input> inputs() const noexcept { return inputs_; }

    /// Says where an input's cells lie, end to end, for the next `run`.
    void bind(std::size_t input, std::byte* cells) noexcept { bases_[input] = cells; }

    /// Never allocates.
    void run(std::size_t rows) noexcept;

private:
    /// Where the numbers of a block are: `step` bytes apart, from `offset` in one of `bases_`.
    struct Place {
        std::uint32_t base;
        std::uint32_t offset;
        std::uint32_t step;

        friend bool operator==(const Place&, const Place&) = default;
    };

    struct Pass {
        Kernel kernel;
        Place out;
        Place left;
        Place right;
    };

    /// One assignment, or `width` of them at once.
    struct Stage {
        std::uint32_t width;
        std::uint32_t block_lanes;
        std::vector<Pass> passes;
    };

    // After those of the inputs.
    std::uint32_t registers_base() const { return static_cast<std::uint32_t>(inputs_.size()); }
    std::uint32_t constants_base() const { return registers_base() + 1; }

    std::uint32_t input_of(const Operand& field) const;
    std::uint32_t fused_width(std::span<const Assignment> assignments) const;
    Place place_of(const Operand& field, std::uint32_t width) const;
    Place free_register(std::span<const Place> used, Lane lane);
    Stage compile(const Assignment& assignment, std::uint32_t width, Instructions instructions);

    std::vector<Input> inputs_;
    std::vector<Stage> stages_;
    /// Each is as wide as the widest lane.
    std::vector<std::array<std::uint64_t, 2>> constants_;
    std::uint32_t register_count_ = 0;
    std::unique_ptr<std::byte[]> registers_;
    std::vector<std::byte*> bases_;
};

}  // namespace ecsd::world
