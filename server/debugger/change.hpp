#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "debugger/printer.hpp"
#include "values/component_value.hpp"
#include "world/despawn_cause.hpp"
#include "world/values.hpp"
#include "world/world.hpp"

namespace ecsd::debugger {

/// An entity's components, in the order of their ids.
using Components = std::vector<OwnedValue>;

/// Replaces `components` with those in a live slot. It reuses their memory.
void read_components(const world::World& world, std::uint32_t slot, Components& components);

/// `{"game.Health":{...},...}`, as in `ecsctl get`.
std::string components_json(std::span<const OwnedValue> components);

/// A deadline, as seen from one moment.
struct TimeToLive {
    world::WorldTime deadline = world::no_deadline;
    world::WorldTime now{};

    bool is_set() const { return deadline != world::no_deadline; }
    /// `"4.998s"`, or `null`.
    std::string json() const;
};

/// The kind of the lines about an edit, which is the name of its command.
std::string_view name_of(world::Edit::Kind kind);

/// The word that marks the line of a despawn, in brackets or as a key. Empty unless it expired.
std::string_view remark_on(world::DespawnCause cause);

/// For each line of a cascade, the key of the entity that the holder pointed at.
inline constexpr std::string_view cause_key = "cascade_from";

/// The same as text: ` (cascade from 3v1)`.
std::string cause_text(std::string_view entities);

/// What an edit did to one collection.
struct EditEffect {
    world::Edit::Kind kind;
    const Component& collection;
    /// Where the removed elements were.
    std::uint32_t index;
    std::span<const std::byte> removed;
    /// Where the added ones are.
    std::uint32_t place;
    std::span<const std::byte> added;
    /// How many it has now.
    std::uint32_t length;
};

/// Prints what became of one entity, in the form that `history`, `diff` and `find` share.
class ChangePrinter {
public:
    /// `name` must outlast the calls. `cause` is null unless the change is part of a cascade.
    ChangePrinter(Printer& printer, Entity entity, std::string_view name, Entity cause = {})
        : printer_(printer), entity_(entity), name_(name), cause_(cause) {}

    /// A spawn or a despawn.
    struct Event {
        bool is_spawn = false;
        /// From `remark_on`.
        std::string_view remark{};
    };

    void whole(Event event, const Components& components, TimeToLive ttl);
    /// The same, for one component. `value` is null if the entity lacks it.
    void part(Event event, std::string_view component, const OwnedValue* value, TimeToLive ttl);

    /// To the name that this was made with. Prints nothing if that is the same.
    void rename(std::string_view old_name);

    /// Prints nothing if the deadline is the same.
    void retime(TimeToLive before, TimeToLive after);

    /// An `add`, `set` or `remove`, or nothing if the two are equal. One may be null, for absent.
    /// They may have different definitions.
    void value(const OwnedValue* before, const OwnedValue* after);

    /// Prints nothing if it changed nothing.
    void edit(const EditEffect& effect);

    /// What a migration made of a value. Without `after`, its component was undefined.
    void migrate(const OwnedValue& before, const OwnedValue* after);

    /// A line of `find`.
    void match(std::string_view kind, const Components& components, TimeToLive ttl,
               std::size_t count);

private:
    JsonObject start(std::string_view kind, TimeToLive ttl = {}) const;
    JsonObject value_line(std::string_view kind, const OwnedValue* before,
                          const OwnedValue* after) const;
    void text(std::string_view kind, std::string_view rest);
    void event_json(Event event, JsonObject line, std::string_view json);
    void event_text(Event event, std::span<const OwnedValue> components, TimeToLive ttl);

    Printer& printer_;
    Entity entity_;
    std::string_view name_;
    Entity cause_;
};

}  // namespace ecsd::debugger
