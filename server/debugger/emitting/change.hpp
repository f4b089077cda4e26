#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include <ecsd/event.hpp>

#include "debugger/emitting/emitter.hpp"
#include "values/component_value.hpp"
#include "world/values.hpp"
#include "world/world.hpp"

// What became of one entity, in the form that `history`, `diff` and `find` share. A `change` that
// is passed in says which entity.

namespace ecsd::debugger {

/// An entity's components, in the order of their ids.
using Components = std::vector<OwnedValue>;

/// Replaces `components` with those in a live slot. It reuses their memory.
void read_components(const world::World& world, std::uint32_t slot, Components& components);

/// The same, for an event.
std::vector<events::Value> values_in(Emitter& out, const world::World& world, std::uint32_t slot);

/// A deadline, as seen from one moment.
struct TimeToLive {
    world::WorldTime deadline = world::no_deadline;
    world::WorldTime now{};

    std::optional<std::chrono::microseconds> left() const;
};

/// The kind of the events about an edit, which is the name of its command.
events::Kind kind_of(world::Edit::Kind kind);

/// Emits nothing if the deadline is the same.
void emit_retime(Emitter& out, events::Change change, TimeToLive before, TimeToLive after);

/// An `add`, a `remove`, or an event of the kind `replaced`. Emits nothing if the two are equal,
/// or both absent. They may have different definitions.
void emit_values(Emitter& out, events::Change change, std::optional<events::Value> before,
                 std::optional<events::Value> after, events::Kind replaced = events::Kind::set);

}  // namespace ecsd::debugger
