#pragma once

#include <cstddef>
#include <span>

#include "commands/replies/selection.hpp"
#include "wire/frame.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

/// Writes runs of rows as one `wire::Rows`, straight from the columns into the frame.
class RowEncoder {
public:
    /// `rows` is the runs' total. `known` has the handles of some first runs, of one row each.
    RowEncoder(const world::World& world, const Selection& selection,
               std::span<const world::Run> runs, std::span<const Entity> known, std::size_t rows,
               FrameBuilder& frame)
        : world_(world),
          selection_(selection),
          runs_(runs),
          known_(known),
          rows_(rows),
          frame_(frame) {}

    /// `components` start with the selection's. Names are written if
    /// `name_bytes`, their total, is not zero.
    flatbuffers::Offset<wire::Rows> encode(std::span<const ComponentId> components,
                                           std::size_t name_bytes, world::WorldTime now);

private:
    /// One of the two is written.
    struct Handles {
        flatbuffers::uoffset_t list = 0;
        flatbuffers::uoffset_t runs = 0;
    };

    Handles handles(bool may_be_runs);
    flatbuffers::Offset<wire::Strings> names(std::size_t name_bytes);
    flatbuffers::Offset<wire::Column> column(const Component& component, bool required);
    flatbuffers::Offset<wire::Column> variable_column(const Component& component,
                                                      flatbuffers::uoffset_t present);
    flatbuffers::uoffset_t ttls(world::WorldTime now);
    template <class Number>
    flatbuffers::uoffset_t number_for_each_cell(ComponentId component, std::size_t leading_zeros,
                                                Number number);
    flatbuffers::uoffset_t presence(ComponentId component);
    void copy_from_tables(const Component& component, std::byte* start) const;
    void copy_from_sparse(const Component& component, std::byte* out) const;

    template <class Visit>
    void for_each_slot(Visit visit) const {
        for (const auto& run : runs_) {
            for (const auto slot : std::span{run.table->slots(run.row), run.count}) {
                visit(slot);
            }
        }
    }

    template <class Visit>
    void for_each_cell(ComponentId component, Visit visit) const {
        world::CellFinder cells(world_, component);
        for (const auto& run : runs_) {
            cells.for_each(run, visit);
        }
    }

    const world::World& world_;
    const Selection& selection_;
    std::span<const world::Run> runs_;
    std::span<const Entity> known_;
    std::size_t rows_;
    FrameBuilder& frame_;
};

}  // namespace ecsd::commands
