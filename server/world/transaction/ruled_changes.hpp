#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/small_list.hpp>

#include "world/budget.hpp"
#include "world/values.hpp"
#include "world/world.hpp"

namespace ecsd::world {

/// Lists what a transaction does to components that have rules, and tells their indexes before it
/// happens. The list serves a rollback, and whoever judges the transaction by the rules.
class RuledChanges {
public:
    enum class Kind : std::uint8_t {
        /// The entities were given values.
        written,
        /// Their collections were edited. See also `linked`.
        edited,
        /// They lost the component, or were despawned.
        lost,
        /// So many were moved that they are not listed. Only a spatial index cares.
        moved,
        /// The component came, went or got other rules. No entities are listed.
        redefined,
    };

    struct Change {
        Kind kind;
        ComponentId component;
        CellPart part;
        std::size_t first_slot;
        std::size_t slot_count;
    };

    /// A handle that was not alive when an edit put it into a collection.
    struct Link {
        ComponentId collection;
        Entity target;
        /// The edit's place in `all`.
        std::size_t change;
    };

    /// Its memory is charged to `bytes`.
    RuledChanges(const World& world, Budget& bytes) noexcept : world_(world), bytes_(bytes) {}

    /// Oldest first. A component may have been redefined since, and an entity despawned.
    std::span<const Change> all() const noexcept { return changes_; }
    std::span<const std::uint32_t> slots_of(const Change& change) const noexcept {
        return std::span{slots_}.subspan(change.first_slot, change.slot_count);
    }
    std::span<const Link> linked() const noexcept { return linked_; }

    /// Whether a change to this part bears on any rule but a spatial index.
    bool has_field_rule(ComponentId component, CellPart part) const noexcept;

    // Each of these comes before its change. Most worlds have no rules, and go no further.

    void writing(std::span<const Entity> entities, std::span<const Values> values) {
        if (has_rules()) {
            note_writing(entities, values);
        }
    }
    void writing(std::span<const Run> runs, ComponentId component, CellPart part);
    void removing(std::span<const Entity> entities, ComponentId component);
    void despawning(std::span<const Entity> entities) {
        for (const auto component : world_.catalog().ruled()) {
            removing(entities, component);
        }
    }
    void redefining(ComponentId component);
    /// Whether the collection is a relation. If so, call `spliced` after each splice.
    bool editing(std::span<const Entity> entities, ComponentId collection);
    void spliced(ComponentId collection, std::uint32_t slot, std::span<const std::byte> removed,
                 std::span<const std::byte> added);

    /// Brings the ordered indexes of all that has changed up to date.
    void refresh_indexes() const;

    /// Comes before the world is rolled back.
    void roll_back() noexcept;

private:
    bool has_rules() const noexcept { return !world_.catalog().ruled().empty(); }
    void note_writing(std::span<const Entity> entities, std::span<const Values> values);
    template <class AddSlots>
    void note(Kind kind, ComponentId component, CellPart part, std::size_t most,
              AddSlots add_slots);
    void tell_indexes(const Change& change) const noexcept;

    const World& world_;
    Budget& bytes_;
    SmallList<Change, 4> changes_;
    SmallList<std::uint32_t, 8> slots_;
    std::vector<Link> linked_;
};

}  // namespace ecsd::world
