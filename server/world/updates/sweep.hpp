#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "world/transaction/undo_log.hpp"
#include "world/updates/program.hpp"
#include "world/world.hpp"

namespace ecsd::world {

using Runs = std::pmr::vector<Run>;

/// The rows of live entities, in their order.
Runs runs_of(const World& world, std::span<const Entity> entities);

/// An update that is ready to be done: a program, and the rows to run it on. It lasts until the
/// world next changes.
class Sweep {
public:
    /// Every row must have all the components that the assignments name. `sparse` is the world's.
    Sweep(const World& world, SparseStore& sparse, std::span<const Assignment> assignments,
          Runs runs);

    std::span<const Program::Input> inputs() const noexcept { return program_.inputs(); }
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

    Program program_;
    Runs runs_;
    std::vector<Cells> cells_;
    std::size_t terms_ = 0;
    bool has_sparse_ = false;
};

}  // namespace ecsd::world
