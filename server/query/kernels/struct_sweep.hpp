#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "query/kernels/kernels.hpp"
#include "query/vocabulary.hpp"
#include "world/transaction/sweep.hpp"

namespace ecsd::query {

/// Assignments, compiled to a series of loops over blocks of numbers that stay in the cache.
///
/// An assignment to whole structs, or several that do the same to x, y and z in turn, become one
/// loop over columns that are seen as plain arrays of numbers.
class StructSweep final : public world::Rewrite {
public:
    /// The assignments must fit the catalog, and pass `can_be_swept`. Neither need outlive the
    /// call.
    StructSweep(Nodes assignments, const Catalog& catalog,
                Instructions instructions = best_instructions());

    /// In the order of their ids.
    std::span<const Input> inputs() const noexcept override { return inputs_; }
    std::size_t cost() const noexcept override { return cost_; }
    void bind(std::size_t input, std::byte* cells) noexcept override { bases_[input] = cells; }
    void run(std::size_t rows) noexcept override;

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

    /// It computes one number of each row, or `width` of them at once.
    struct Stage {
        std::uint32_t width;
        std::uint32_t block_lanes;
        std::vector<Pass> passes;
    };

    // After those of the inputs.
    std::uint32_t registers_base() const { return static_cast<std::uint32_t>(inputs_.size()); }
    std::uint32_t constants_base() const { return registers_base() + 1; }

    std::uint32_t input_of(const Node& field) const;
    std::uint32_t fused_width(std::span<const Nodes> assignments) const;
    Place free_register(std::span<const Place> used, Lane lane);
    Stage compile(Nodes assignment, std::uint32_t width, std::uint32_t part);

    Instructions instructions_;
    std::size_t cost_;
    std::vector<Input> inputs_;
    std::vector<Stage> stages_;
    std::vector<Bits> constants_;
    std::uint32_t register_count_ = 0;
    std::unique_ptr<std::byte[]> registers_;
    std::vector<std::byte*> bases_;
};

}  // namespace ecsd::query
