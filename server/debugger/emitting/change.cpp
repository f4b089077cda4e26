#include "debugger/emitting/change.hpp"

#include <algorithm>
#include <utility>

#include "history/printing/value_text.hpp"

namespace ecsd::debugger {
namespace {

bool are_equal(const events::Value& before, const events::Value& after) {
    return before.component->id == after.component->id
               ? before.bytes == after.bytes && before.capacity == after.capacity
               : events::differences_text(before, after).empty();
}

}  // namespace

void read_components(const world::World& world, std::uint32_t slot, Components& components) {
    std::size_t count = 0;
    world.for_each_component(slot, [&](ComponentId id) {
        components.resize(std::max(components.size(), count + 1));
        world.read(slot, id, components[count++]);
    });
    components.resize(count);
    std::ranges::sort(components, {}, [](const OwnedValue& value) { return value.component->id; });
}

std::vector<events::Value> values_in(Emitter& out, const world::World& world, std::uint32_t slot) {
    Components components;
    read_components(world, slot, components);
    std::vector<events::Value> values;
    values.reserve(components.size());
    for (auto& component : components) {
        values.push_back(out.value_of(std::move(component)));
    }
    return values;
}

std::optional<std::chrono::microseconds> TimeToLive::left() const {
    if (deadline == world::no_deadline) {
        return std::nullopt;
    }
    return std::chrono::microseconds{world::ttl_us(deadline, now)};
}

events::Kind kind_of(world::Edit::Kind kind) {
    using enum world::Edit::Kind;
    switch (kind) {
        case push:
            return events::Kind::push;
        case pop_oldest:
        case pop_newest:
            return events::Kind::pop;
        case trim:
            return events::Kind::trim;
        case set_at:
            return events::Kind::set_at;
        case insert:
            return events::Kind::insert;
        case erase_at:
            return events::Kind::erase_at;
        case erase_value:
            return events::Kind::erase_value;
    }
    broken_invariant("an edit that was checked has a known kind");
}

void emit_retime(Emitter& out, events::Change change, TimeToLive before, TimeToLive after) {
    if (before.deadline != after.deadline) {
        change.old_ttl = before.left();
        change.ttl = after.left();
        out.emit(events::Kind::set_ttl, std::move(change));
    }
}

void emit_values(Emitter& out, events::Change change, std::optional<events::Value> before,
                 std::optional<events::Value> after, events::Kind replaced) {
    if (!before && !after) {
        return;
    }
    const events::Value& latest = after ? *after : *before;
    // A migration shows even where it leaves a whole value as it was.
    const bool is_always_shown = replaced == events::Kind::convert && !latest.field;
    if (before && after && !is_always_shown && are_equal(*before, *after)) {
        return;
    }
    const auto kind = !before ? events::Kind::add : after ? replaced : events::Kind::remove;
    change.component = latest.component->name;
    change.field = latest.field ? latest.field->name : "";
    change.undefined = !after && replaced == events::Kind::convert;
    if (before) {
        change.before.push_back(std::move(*before));
    }
    if (after) {
        change.after.push_back(std::move(*after));
    }
    out.emit(kind, std::move(change));
}

}  // namespace ecsd::debugger
