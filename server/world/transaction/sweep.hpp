#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "world/transaction/undo_log.hpp"
#include "world/world.hpp"

namespace ecsd::world {

using Runs = std::pmr::vector<Run>;

/// The rows of live entities, in their order.
Runs runs_of(const World& world, std::span<const Entity> entities);

/// Computes new values for some structs of a row from those same structs, in place.
class Rewrite {
public:
    struct Input {
        ComponentId component;
        std::uint32_t cell_bytes;
        /// The part of each cell outside which nothing is written. Empty if it is only read.
        std::uint32_t written_begin = UINT32_MAX;
        std::uint32_t written_end = 0;

        bool is_written() const noexcept { return written_begin < written_end; }
    };

    virtual ~Rewrite() = default;

    virtual std::span<const Input> inputs() const noexcept = 0;
    /// How many steps one row takes.
    virtual std::size_t cost() const noexcept = 0;

    /// Says where an input's cells lie, end to end, for the next `run`.
    virtual void bind(std::size_t input, std::byte* cells) noexcept = 0;
    /// Never allocates.
    virtual void run(std::size_t rows) noexcept = 0;
};

/// A rewrite that is ready to be done, with its rows. It lasts until the world next changes.
class Sweep {
public:
    /// Every row must have all of the rewrite's inputs. `sparse` is the world's.
    Sweep(const World& world, SparseStore& sparse, std::unique_ptr<Rewrite> rewrite, Runs runs);

    std::span<const Rewrite::Input> inputs() const noexcept { return rewrite_->inputs(); }
    std::span<const Run> runs() const noexcept { return runs_; }

    /// Saves what it overwrites in `undo`. If that is null, it cannot fail.
    void run(UndoLog* undo);

private:
    /// Where one input's cells are, for the rows at hand.
    struct Cells {
        SparseColumn* sparse;
        ColumnFinder finder;
        Column* column = nullptr;
        std::uint32_t row = 0;
    };

    /// Finds the cells of a run's first rows. Returns how many lie end to end in every input.
    std::uint32_t locate(const Run& run) noexcept;
    void save(std::uint32_t rows, UndoLog& undo);

    std::unique_ptr<Rewrite> rewrite_;
    Runs runs_;
    std::vector<Cells> cells_;
    bool has_sparse_ = false;
};

}  // namespace ecsd::world
