#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "debugger/change_record.hpp"
#include "debugger/emitting/change.hpp"
#include "debugger/excerpt.hpp"
#include "debugger/scratch_world.hpp"
#include "debugger/survey.hpp"
#include "journal/files/interest.hpp"
#include "records/operation.hpp"

namespace ecsd::debugger {

/// Follows a few entities through operations, and emits what each does to them.
///
/// A replayed world shows only where a request ends. This keeps copies in a world of its own, and
/// takes them through a request write by write.
class Tracker {
public:
    /// Starts where the excerpt's player stands. With `only`, it says nothing of other components.
    Tracker(events::Sink& sink, const Excerpt& excerpt, const std::set<Entity>& entities,
            std::optional<Lineage> only);

    /// All of a change or a sample, under its heading.
    Result<void> apply(const journal::Record& record);

    /// `now` is the world time of the operation's record.
    Result<void> apply(const records::Operation& operation, world::WorldTime now);

    /// Those that this follows and that an update matches if it comes next. It must have passed
    /// `check_operation`.
    std::vector<Entity> matches_of(const records::UpdateMatches& update) const;

    /// The records that it must be given. It grows as they are applied.
    const journal::Interest& interest() const { return interest_; }

    /// Whether any of its entities is alive.
    bool has_any() const;

    /// Whether one that is has a sampled component that is shown.
    bool needs_samples() const;

    /// A `value` for each that is.
    void emit_state(Emitter& out) const;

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
        Entity cause;
        TimeToLive ttl;

        events::Change change() const { return {entity, copy.name, cause}; }
        records::Entities handles() const { return {&copy.handle, 1}; }
    };

    void copy_in(const world::World& world, Entity entity, Copy& copy);
    Result<void> redefine(const records::Redefine& operation);
    Result<void> revive(const records::Revive& operation);
    template <class Listed>
    Result<void> follow(const Listed& operation, world::WorldTime now);

    // Each does to the row's copy what the operation does to its entity, and emits that.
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
    /// A spawn, a despawn or a `value`: all that is shown of an entity.
    void emit_whole(Emitter& out, events::Kind kind, events::Change change, Entity handle) const;
    void note_components(const Copy& copy);

    bool is_alive(const Copy& copy) const {
        return scratch_.world().entities().contains(copy.handle);
    }
    bool shows(ComponentId id) const {
        return out_.sight().sees(id) && (!only_ || only_->ids.contains(id));
    }
    /// Nothing if the copy lacks the component or field, or that is not shown.
    std::optional<events::Value> shown_value(Emitter& out, Entity handle, ComponentId id) const;

    Emitter out_;
    ChangeReader operations_;
    journal::Interest interest_;
    /// The kind of event for a value that is written over.
    events::Kind overwrite_ = events::Kind::set;
    ScratchWorld scratch_;
    std::optional<Lineage> only_;
    std::map<Entity, Copy> copies_;
};

}  // namespace ecsd::debugger
