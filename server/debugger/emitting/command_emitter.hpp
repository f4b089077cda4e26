#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <vector>

#include <ecsd/event.hpp>

#include "debugger/emitting/emitter.hpp"
#include "records/operation.hpp"
#include "types/catalog.hpp"

namespace ecsd::debugger {

/// Emits operations as they were asked for, with no world at hand. They must have passed
/// `check_operation`.
class CommandEmitter {
public:
    /// `now` is the world time of their record. With `components` or `entities`, all that is not
    /// about those is left out.
    CommandEmitter(Emitter& out, const Catalog& catalog, world::WorldTime now,
                   const std::set<ComponentId>* components = nullptr,
                   const std::set<Entity>* entities = nullptr)
        : out_(out), catalog_(catalog), now_(now), components_(components), entities_(entities) {}

    void emit(const records::Spawn& spawn) const;
    void emit(const records::Set& set) const;
    void emit(const records::Remove& remove) const;
    void emit(const records::Despawn& despawn) const;
    void emit(const records::Rename& rename) const;
    void emit(const records::Edit& operation) const;
    void emit(const records::Retime& retime) const;
    void emit(const records::Revive& revive) const;
    void emit(const records::Update& update) const;
    void emit(const records::UpdateMatches& update) const;

private:
    /// A command with the entities that are shown, and where those are in their operation.
    struct Shown {
        std::vector<std::size_t> rows;
        events::Command command;
    };

    bool shows(ComponentId id) const { return components_ == nullptr || components_->contains(id); }
    bool shows(const records::Assignments& assignments) const;
    Shown select(records::Entities entities, records::Causes causes = {}) const;
    void emit_writes(events::Kind kind, Shown shown, std::span<const world::Values> values) const;
    void finish(events::Kind kind, Shown shown, bool has_component = false,
                const records::Assignments* assignments = nullptr) const;

    Emitter& out_;
    const Catalog& catalog_;
    world::WorldTime now_;
    const std::set<ComponentId>* components_;
    const std::set<Entity>* entities_;
};

}  // namespace ecsd::debugger
