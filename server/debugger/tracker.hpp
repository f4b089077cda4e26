#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "debugger/change.hpp"
#include "debugger/scratch_world.hpp"
#include "debugger/survey.hpp"
#include "records/operation.hpp"

namespace ecsd::debugger {

/// Follows a few entities through operations, and prints what each does to them.
///
/// A replayed world shows only where a request ends. This keeps copies in a world of its own, and
/// takes them through a request write by write.
class Tracker {
public:
    /// Starts at the moment of `world`. With `only`, it prints nothing of other components.
    Tracker(Printer& printer, const world::World& world, const std::set<Entity>& entities,
            std::optional<Lineage> only);

    /// `now` is the world time of the operation's record.
    Result<void> apply(const records::Operation& operation, world::WorldTime now);

    /// Those that this follows and that an update matches if it comes next. It must have passed
    /// `check_operation`.
    std::vector<Entity> matches_of(const records::UpdateMatches& update) const;

private:
    struct Copy {
        /// In the scratch world, where slots are packed.
        Entity handle;
        std::string name;
    };

    /// One entity of an operation.
    struct Row {
        std::size_t index;
        Entity entity;
        Copy& copy;
        ChangePrinter changes;
        TimeToLive ttl;

        records::Entities handles() const { return {&copy.handle, 1}; }
    };

    void copy_in(const world::World& world, Entity entity, Copy& copy);
    Result<void> redefine(const records::Redefine& operation);
    template <class Listed>
    Result<void> follow(const Listed& operation, world::WorldTime now);

    // Each does to the row's copy what the operation does to its entity, and prints that.
    Result<void> step(const records::Spawn& spawn, Row& row);
    Result<void> step(const records::Set& set, Row& row);
    Result<void> step(const records::Remove& remove, Row& row);
    Result<void> step(const records::Despawn& despawn, Row& row);
    Result<void> step(const records::Rename& rename, Row& row);
    Result<void> step(const records::Edit& operation, Row& row);
    Result<void> step(const records::Retime& retime, Row& row);
    Result<void> step(const records::Update& update, Row& row);

    /// For an operation on the copy that changes one component.
    Result<void> write(const records::Operation& operation, ComponentId id, Row& row);
    void print_whole(ChangePrinter::Event event, Row& row) const;

    bool shows(ComponentId id) const { return !only_ || only_->ids.contains(id); }
    /// Nothing if the copy lacks the component, or that is not shown.
    std::optional<OwnedValue> shown_value(Entity handle, ComponentId id) const;

    Printer& printer_;
    ScratchWorld scratch_;
    std::optional<Lineage> only_;
    std::map<Entity, Copy> copies_;
};

}  // namespace ecsd::debugger
