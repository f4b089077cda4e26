#pragma once

#include <map>
#include <optional>
#include <string>

#include "debugger/change.hpp"
#include "debugger/scratch_world.hpp"
#include "debugger/survey.hpp"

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

    /// `record` is the one that holds the operation.
    Result<void> apply(const commands::Operation& operation, const journal::Record& record);

    /// What an `update_matches` that comes next amounts to for the entities that this follows: an
    /// `update` of those that match. It must have passed `check_operation`.
    commands::Operation resolve(const commands::Operation& operation) const;

private:
    struct Copy {
        /// In the scratch world, where slots are packed.
        Entity handle;
        std::string name;
    };

    void copy_in(const world::World& world, Entity entity, Copy& copy);
    Result<void> apply(const commands::Operation& operation, std::size_t row, Copy& copy,
                       const journal::Record& record);
    Result<void> write(ChangePrinter& changes, const commands::Operation& step, ComponentId id);
    Result<void> edit(ChangePrinter& changes, const commands::Operation& step);
    Result<void> update(ChangePrinter& changes, const commands::Operation& step);
    Result<void> redefine(const commands::Operation& operation);
    void print_whole(ChangePrinter& changes, ChangePrinter::Event event, Entity handle,
                     TimeToLive ttl) const;

    bool shows(ComponentId id) const { return !only_ || only_->ids.contains(id); }
    /// Nothing if the copy lacks the component, or that is not shown.
    std::optional<OwnedValue> shown_value(Entity handle, ComponentId id) const;

    Printer& printer_;
    ScratchWorld scratch_;
    std::optional<Lineage> only_;
    std::map<Entity, Copy> copies_;
};

}  // namespace ecsd::debugger
