#pragma once

#include <cstddef>
#include <span>

#include "frame.hpp"
#include "world.hpp"

namespace ecsd::commands {

/// Writes runs of rows as one `wire::Rows`, straight from the columns into the frame.
class RowEncoder {
public:
    /// `rows` is the runs' total.
    RowEncoder(const world::World& world, std::span<const world::Run> runs, std::size_t rows,
               FrameBuilder& frame)
        : world_(world), runs_(runs), rows_(rows), frame_(frame) {}

    /// Every row must have the first `required_count` components. Names are written if
    /// `name_bytes`, their total, is not zero.
    flatbuffers::Offset<wire::Rows> encode(std::span<const ComponentId> components,
                                           std::size_t required_count, std::size_t name_bytes);

private:
    flatbuffers::uoffset_t handles();
    flatbuffers::Offset<wire::Strings> names(std::size_t name_bytes);
    flatbuffers::Offset<wire::Column> column(const Component& component, bool required);
    flatbuffers::uoffset_t presence(ComponentId component);
    void copy_from_tables(const Component& component, std::byte* out) const;
    void copy_from_sparse(const Component& component, std::byte* out) const;

    template <class Visit>
    void for_each_slot(Visit visit) const {
        for (const auto& run : runs_) {
            for (const auto slot : std::span{run.table->slots(run.row), run.count}) {
                visit(slot);
            }
        }
    }

    const world::World& world_;
    std::span<const world::Run> runs_;
    std::size_t rows_;
    FrameBuilder& frame_;
};

}  // namespace ecsd::commands
