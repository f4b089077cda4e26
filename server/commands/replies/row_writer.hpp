#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <ecsd/bit_set.hpp>

#include "commands/actions/references.hpp"
#include "commands/replies/reply_writer.hpp"
#include "commands/replies/selection.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

/// Copies runs of rows into a sink, as parts of a bounded size. The world must not change
/// before `finish`.
class RowWriter {
public:
    /// Times to live count from `now`.
    RowWriter(const world::World& world, const Selection& selection, world::WorldTime now,
              RowSink& sink);

    void add(world::Run run);
    /// None is empty, and `rows` is their total.
    void add(std::span<const world::Run> runs, std::size_t rows);
    /// They must be live.
    void add(std::span<const Entity> entities);
    /// False if there were no rows, and so no part.
    bool finish();

    /// If all rows take the same room: how many make one part, and what some take. Otherwise 0.
    std::size_t fixed_rows_per_part() const noexcept { return fixed_rows_per_part_; }
    std::size_t fixed_bytes(std::size_t rows) const noexcept {
        return rows * selected_row_bytes_ +
               (selection_.components.size() + 2) * RowSink::column_overhead_bytes;
    }

private:
    std::uint32_t alike_rows(const world::Run& run) const noexcept;
    bool has_sparse_other(std::uint32_t slot) const noexcept;
    void admit_others(const world::Run& run);
    std::size_t cell_bytes(ComponentId component) const noexcept;
    bool take_contents(world::Run& run, std::size_t row_bytes);
    void write_part();

    const world::World& world_;
    const Selection& selection_;
    world::WorldTime now_;
    RowSink& sink_;
    BitSet selected_;
    std::size_t selected_row_bytes_ = sizeof(Entity);
    /// Whether rows of one table can differ in what they take up.
    bool rows_vary_;
    /// The selected components of variable size.
    records::ComponentList variable_;
    std::vector<std::size_t> content_bytes_;
    std::size_t fixed_rows_per_part_ = 0;
    bool wrote_any_ = false;

    /// The part that is being gathered.
    struct Part {
        std::size_t rows = 0;
        std::size_t name_bytes = 0;
        /// Of text, collections and documents.
        std::size_t content_bytes = 0;
        /// The other components that any of its rows has, and what those add to every row.
        BitSet others;
        std::size_t other_row_bytes = 0;
        /// How much of that is not filler for rows that lack the component.
        std::size_t useful_other_bytes = 0;
    };
    Part part_;
    std::pmr::vector<world::Run> runs_;
    /// Those of the part's first rows, each of which is a run of its own.
    std::pmr::vector<Entity> handles_;
    /// What the rows last admitted have of `part_.others`.
    records::ComponentList own_;
    std::size_t own_bytes_ = 0;
};

}  // namespace ecsd::commands
