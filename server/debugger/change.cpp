#include "debugger/change.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "debugger/value_text.hpp"

namespace ecsd::debugger {
namespace {

using Event = ChangePrinter::Event;

constexpr std::string_view null = "null";

std::string json_of(const OwnedValue* value) {
    return value != nullptr ? value_json(*value) : std::string{null};
}

std::string json_of_name(std::string_view name) {
    return name.empty() ? std::string{null} : json_string(name);
}

std::string_view kind_of(Event event) {
    return event.is_spawn ? "spawn" : "despawn";
}

/// ` game.Health={...} game.Enemy`, as `ecsctl spawn` takes them.
std::string components_text(std::span<const OwnedValue> components) {
    std::string text;
    for (const auto& value : components) {
        text += ' ' + value.component->name;
        if (value.component->kind != ComponentKind::tag) {
            text += '=' + value_text(value);
        }
    }
    return text;
}

std::string ttl_text(TimeToLive ttl) {
    return ttl.is_set() ? " ttl=" + ttl.json() : "";
}

/// ` game.Life (was game.Health)`.
std::string names_text(const Component& before, const Component& after) {
    return ' ' + after.name + (before.name == after.name ? "" : " (was " + before.name + ')');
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

std::string components_json(std::span<const OwnedValue> components) {
    JsonObject object;
    for (const auto& value : components) {
        object.json(value.component->name, value_json(value));
    }
    return object.finish();
}

std::string TimeToLive::json() const {
    return is_set() ? json_string(duration_text(world::WorldTime{world::ttl_us(deadline, now)}))
                    : std::string{null};
}

std::string_view name_of(world::Edit::Kind kind) {
    using enum world::Edit::Kind;
    switch (kind) {
        case push:
            return "push";
        case pop_oldest:
        case pop_newest:
            return "pop";
        case trim:
            return "trim";
        case set_at:
            return "set_at";
        case insert:
            return "insert";
        case erase_at:
            return "erase_at";
        case erase_value:
            return "erase_value";
    }
    broken_invariant("an edit that was checked has a known kind");
}

std::string_view remark_on(world::DespawnCause cause) {
    switch (cause) {
        case world::DespawnCause::request:
        case world::DespawnCause::cascade:
            return {};
        case world::DespawnCause::expiry:
            return "expired";
    }
    broken_invariant("a despawn that was checked has a known cause");
}

std::string cause_text(std::string_view entities) {
    return fmt::format(" (cascade from {})", entities);
}

JsonObject ChangePrinter::start(std::string_view kind, TimeToLive ttl) const {
    auto line = printer_.start(kind);
    line.text("entity", to_string(entity_));
    if (!name_.empty()) {
        line.text("name", name_);
    }
    if (cause_) {
        line.text(cause_key, to_string(cause_));
    }
    if (ttl.is_set()) {
        line.json("ttl", ttl.json());
    }
    return line;
}

JsonObject ChangePrinter::value_line(std::string_view kind, const OwnedValue* before,
                                     const OwnedValue* after) const {
    const auto& name = (after != nullptr ? after : before)->component->name;
    auto line = start(kind).text("component", name);
    if (before != nullptr && before->component->name != name) {
        line.text("was", before->component->name);
    }
    return line.json("old", json_of(before)).json("new", json_of(after));
}

void ChangePrinter::text(std::string_view kind, std::string_view rest) {
    printer_.text(kind, fmt::format("{}{}{}{}", to_string(entity_),
                                    name_.empty() ? "" : ' ' + json_string(name_),
                                    cause_ ? cause_text(to_string(cause_)) : "", rest));
}

void ChangePrinter::event_json(Event event, JsonObject line, std::string_view json) {
    line.json("old", event.is_spawn ? null : json).json("new", event.is_spawn ? json : null);
    printer_.json(event.remark.empty() ? line : line.boolean(event.remark, true));
}

void ChangePrinter::event_text(Event event, std::span<const OwnedValue> components,
                               TimeToLive ttl) {
    text(kind_of(event),
         (event.remark.empty() ? ttl_text(ttl) : fmt::format(" ({})", event.remark)) +
             components_text(components));
}

void ChangePrinter::whole(Event event, const Components& components, TimeToLive ttl) {
    if (printer_.wants_json()) {
        event_json(event, start(kind_of(event), ttl), components_json(components));
    } else {
        event_text(event, components, ttl);
    }
}

void ChangePrinter::part(Event event, std::string_view component, const OwnedValue* value,
                         TimeToLive ttl) {
    if (printer_.wants_json()) {
        event_json(event, start(kind_of(event), ttl).text("component", component), json_of(value));
    } else {
        event_text(event, {value, value != nullptr ? 1U : 0U}, ttl);
    }
}

void ChangePrinter::rename(std::string_view old_name) {
    if (old_name == name_) {
        return;
    }
    const auto before = json_of_name(old_name);
    const auto after = json_of_name(name_);
    if (printer_.wants_json()) {
        printer_.json(start("rename").json("old", before).json("new", after));
    } else {
        printer_.text("rename", fmt::format("{} {} -> {}", to_string(entity_), before, after));
    }
}

void ChangePrinter::retime(TimeToLive before, TimeToLive after) {
    if (before.deadline == after.deadline) {
        return;
    }
    if (printer_.wants_json()) {
        printer_.json(start("set_ttl").json("old", before.json()).json("new", after.json()));
    } else {
        text("set_ttl", fmt::format(" ttl: {} -> {}", before.json(), after.json()));
    }
}

void ChangePrinter::value(const OwnedValue* before, const OwnedValue* after) {
    const bool is_set = before != nullptr && after != nullptr;
    if (is_set && (before->component->id == after->component->id
                       ? before->bytes == after->bytes && before->capacity == after->capacity
                       : differences_text(*before, *after).empty())) {
        return;
    }
    const std::string_view kind = is_set ? "set" : after != nullptr ? "add" : "remove";
    if (printer_.wants_json()) {
        printer_.json(value_line(kind, before, after));
    } else if (is_set) {
        const auto differences = differences_text(*before, *after);
        text(kind, names_text(*before->component, *after->component) + ' ' +
                       (differences.empty() ? "(differs only in its bytes)" : differences));
    } else {
        text(kind, components_text({after != nullptr ? after : before, 1}));
    }
}

void ChangePrinter::edit(const EditEffect& effect) {
    const auto& [kind, collection, index, removed, place, added, length] = effect;
    const bool is_insert = kind == world::Edit::Kind::insert;
    if (kind == world::Edit::Kind::set_at ? std::ranges::equal(removed, added)
                                          : removed.empty() && added.empty()) {
        return;
    }
    if (printer_.wants_json()) {
        printer_.json(start(name_of(kind))
                          .text("component", collection.name)
                          .number("index", is_insert ? place : index)
                          .json("removed", elements_json(collection, removed))
                          .json("added", elements_json(collection, added))
                          .number("length", length));
        return;
    }
    auto rest = ' ' + collection.name;
    if (!removed.empty()) {
        rest += fmt::format(" removed {} at {},", elements_text(collection, removed), index);
    }
    if (!added.empty()) {
        rest += fmt::format(" added {}{},", elements_text(collection, added),
                            is_insert ? fmt::format(" at {}", place) : "");
    }
    text(name_of(kind), fmt::format("{} length {}", rest, length));
}

void ChangePrinter::migrate(const OwnedValue& before, const OwnedValue* after) {
    if (printer_.wants_json()) {
        printer_.json(after != nullptr
                          ? value_line("convert", &before, after)
                          : value_line("remove", &before, nullptr).json("undefined", "true"));
    } else if (after != nullptr) {
        text("convert", fmt::format("{} {} -> {}", names_text(*before.component, *after->component),
                                    value_text(before), value_text(*after)));
    } else {
        text("remove", " (undefined)" + components_text({&before, 1}));
    }
}

void ChangePrinter::match(std::string_view kind, const Components& components, TimeToLive ttl,
                          std::size_t count) {
    if (printer_.wants_json()) {
        printer_.json(start(kind, ttl)
                          .json("components", components_json(components))
                          .number("count", count));
        return;
    }
    text("match", ttl_text(ttl) + components_text(components));
    if (count > 1) {
        printer_.text("", fmt::format("and {} more", count - 1));
    }
}

}  // namespace ecsd::debugger
