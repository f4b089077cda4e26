#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

#include "records/bytes.hpp"
#include "world/storage/deadlines.hpp"
#include "world/world.hpp"

namespace ecsd::records {

/// Writes a `Set` that gives these entities one struct, whole and as it is now. They must have it.
void write_whole_structs(ByteWriter& out, const world::World& world, ComponentId component,
                         std::span<const Entity> entities);

/// The sampled structs that have been written since their last sample. It may list too many, as
/// after a rollback, since a sample takes whatever the world then holds.
class Unsampled {
public:
    void note(ComponentId component, std::span<const Entity> entities);
    void note(ComponentId component, std::span<const world::Run> runs);

    /// Whether anything has been noted whose interval has yet to start.
    bool awaits_start() const noexcept { return awaits_start_; }
    /// For after a commit.
    void start_intervals(world::WorldTime now) noexcept;

    /// When the first interval ends, if any has started.
    std::optional<world::WorldTime> next_due(const Catalog& catalog) const noexcept;

    /// Writes operations for the components whose intervals have ended by then. `forget` them once
    /// that is safe.
    void write(ByteWriter& out, const world::World& world, world::WorldTime due_by) const;
    void forget(const Catalog& catalog, world::WorldTime due_by) noexcept;

private:
    struct Entry {
        ComponentId component;
        /// A bit for each slot.
        std::vector<std::uint64_t> words{};
        std::optional<world::WorldTime> since{};

        /// Nothing until its interval starts, or if a migration has ended its sampling.
        std::optional<world::WorldTime> due(const Catalog& catalog) const noexcept;

        template <class Item, class SlotOf>
        void mark(std::span<const Item> items, SlotOf slot_of);
    };

    Entry& entry_for(ComponentId component);

    std::vector<Entry> entries_;
    bool awaits_start_ = false;
};

}  // namespace ecsd::records
