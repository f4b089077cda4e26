#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "printer.hpp"
#include "value_writer.hpp"
#include "world.hpp"

namespace ecsd::inspect {

/// An entity's components, in the order of their ids. It views the values.
using Components = std::vector<ComponentValue>;

/// Replaces `components` with those of a live entity.
void read_components(const world::World& world, Entity entity, Components& components);

/// `{"game.Health":{...},...}`, as in `ecsctl get`.
std::string components_json(std::span<const ComponentValue> components);
/// `game.Health={...} game.Enemy`, as `ecsctl spawn` takes them.
std::string components_text(std::span<const ComponentValue> components);

/// `12v3`, or `12v3 "hero"`.
std::string entity_text(Entity entity, std::string_view name);

void print_definition(Printer& printer, std::string_view kind, const Component& component);

/// Prints what became of one entity, in the form that `history` and `diff` share.
class ChangePrinter {
public:
    /// `name` must outlast the calls.
    ChangePrinter(Printer& printer, Entity entity, std::string_view name)
        : printer_(printer), entity_(entity), name_(name) {}

    /// With `only`, the line is about that component, whether or not the entity has it.
    void spawn(const Components& components, const Component* only = nullptr);
    void despawn(const Components& components, const Component* only = nullptr);

    /// To the name that this was made with. Prints nothing if that is the same.
    void rename(std::string_view old_name);

    /// An `add`, `set` or `remove`, or nothing if the two are equal. One may be null, for absent.
    void value(const ComponentValue* before, const ComponentValue* after);

private:
    JsonObject start(std::string_view kind) const;
    void text(std::string_view kind, std::string_view rest);
    void whole(bool is_spawn, const Components& components, const Component* only);

    Printer& printer_;
    Entity entity_;
    std::string_view name_;
};

}  // namespace ecsd::inspect
