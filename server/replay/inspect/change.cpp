#include "change.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "field.hpp"

namespace ecsd::inspect {
namespace {

constexpr std::string_view null = "null";

std::string json_of(const ComponentValue* value) {
    std::string json;
    if (value != nullptr) {
        write_json(json, *value);
    }
    return json.empty() ? std::string{null} : json;
}

std::string json_of_name(std::string_view name) {
    return name.empty() ? std::string{null} : json_string(name);
}

/// Appends `hp: 87 -> 82` for each number or array that differs.
void write_differences(std::string& out, const StructType& type, const std::string& prefix,
                       const std::byte* before, const std::byte* after) {
    for (const Field& field : type.fields) {
        const auto* old_bytes = before + field.offset;
        const auto* new_bytes = after + field.offset;
        if (std::memcmp(old_bytes, new_bytes, field.size()) == 0) {
            continue;
        }
        if (field.structure && field.length == 0) {
            write_differences(out, *field.structure, prefix + field.name + '.', old_bytes,
                              new_bytes);
            continue;
        }
        out += fmt::format("{}{}{}: ", out.empty() ? "" : ", ", prefix, field.name);
        write_json(out, field, old_bytes);
        out += " -> ";
        write_json(out, field, new_bytes);
    }
}

}  // namespace

void read_components(const world::World& world, Entity entity, Components& components) {
    components.clear();
    const auto add = [&](ComponentId id) {
        const Component& component = world.catalog()[id];
        components.push_back({&component, {world.cell(entity.slot, id), component.size()}});
    };
    world.row_of(entity.slot).table->mask().for_each([&](std::size_t bit) {
        add(static_cast<ComponentId>(bit));
    });
    world.sparse().for_each_of(entity.slot, add);
    std::ranges::sort(components, {}, [](ComponentValue value) { return value.component->id; });
}

std::string components_json(std::span<const ComponentValue> components) {
    JsonObject object;
    for (const auto& value : components) {
        object.json(value.component->name, json_of(&value));
    }
    return object.finish();
}

std::string components_text(std::span<const ComponentValue> components) {
    std::string text;
    for (const auto& value : components) {
        text += text.empty() ? "" : " ";
        text += value.component->name;
        if (value.component->layout) {
            write_json(text += '=', value);
        }
    }
    return text;
}

std::string entity_text(Entity entity, std::string_view name) {
    return name.empty() ? to_string(entity) : to_string(entity) + ' ' + json_string(name);
}

void print_definition(Printer& printer, std::string_view kind, const Component& component) {
    std::string fields;
    JsonObject types;
    if (component.layout) {
        for (const Field& field : component.layout->fields) {
            fields +=
                fmt::format("{}{}: {}", fields.empty() ? "" : ", ", field.name, type_name(field));
            types.text(field.name, type_name(field));
        }
    }
    if (printer.wants_json()) {
        printer.json(printer.start(kind)
                         .text("component", component.name)
                         .json("sparse", component.sparse ? "true" : "false")
                         .json("fields", types.finish()));
    } else {
        printer.text(kind, fmt::format("{}{} {{{}}}", component.name,
                                       component.sparse ? " (sparse)" : "", fields));
    }
}

JsonObject ChangePrinter::start(std::string_view kind) const {
    auto line = printer_.start(kind);
    line.text("entity", to_string(entity_));
    if (!name_.empty()) {
        line.text("name", name_);
    }
    return line;
}

void ChangePrinter::text(std::string_view kind, std::string_view rest) {
    printer_.text(
        kind, fmt::format("{}{}{}", entity_text(entity_, name_), rest.empty() ? "" : " ", rest));
}

void ChangePrinter::spawn(const Components& components, const Component* only) {
    whole(true, components, only);
}

void ChangePrinter::despawn(const Components& components, const Component* only) {
    whole(false, components, only);
}

void ChangePrinter::whole(bool is_spawn, const Components& components, const Component* only) {
    const std::string_view kind = is_spawn ? "spawn" : "despawn";
    std::span shown = components;
    if (only != nullptr) {
        const auto found = std::ranges::find(components, only, &ComponentValue::component);
        shown = {found, found != components.end() ? 1U : 0U};
    }
    if (!printer_.wants_json()) {
        text(kind, components_text(shown));
        return;
    }
    auto line = start(kind);
    if (only != nullptr) {
        line.text("component", only->name);
    }
    const auto json =
        only == nullptr ? components_json(shown) : json_of(shown.empty() ? nullptr : shown.data());
    printer_.json(line.json("old", is_spawn ? null : json).json("new", is_spawn ? json : null));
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

void ChangePrinter::value(const ComponentValue* before, const ComponentValue* after) {
    const bool is_set = before != nullptr && after != nullptr;
    const ComponentValue& either = after != nullptr ? *after : *before;
    const Component& component = *either.component;
    if (is_set && (!component.layout || std::ranges::equal(before->bytes, after->bytes))) {
        return;
    }
    const std::string_view kind = is_set ? "set" : after != nullptr ? "add" : "remove";
    if (printer_.wants_json()) {
        printer_.json(start(kind)
                          .text("component", component.name)
                          .json("old", json_of(before))
                          .json("new", json_of(after)));
    } else if (is_set) {
        std::string differences;
        write_differences(differences, *component.layout, {}, before->bytes.data(),
                          after->bytes.data());
        text(kind, fmt::format("{} {}", component.name, differences));
    } else {
        text(kind, components_text({&either, 1}));
    }
}

}  // namespace ecsd::inspect
