#include "server/migration/named_schema.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace ecsd::test::named {
namespace {

void append_listed(std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ", ") + item;
}

std::string in_brackets(const std::string& attributes) {
    return attributes.empty() ? "" : " (" + attributes + ")";
}

std::string spelled(const Member& member) {
    return member.length != 0 ? fmt::format("[{}:{}]", member.type, member.length)
           : member.is_vector ? "[" + member.type + "]"
                              : member.type;
}

}  // namespace

const Declared* Schema::find(std::string_view name) const {
    const auto found = std::ranges::find(components, name, &Declared::name);
    return found != components.end() ? &*found : nullptr;
}

const Declared* Schema::successor_of(std::string_view name) const {
    const auto renamed = std::ranges::find(components, name, &Declared::was);
    return renamed != components.end() ? &*renamed : find(name);
}

std::string Schema::fbs() const {
    std::string text = "include \"ecsd.fbs\";\nnamespace g;\n";
    for (const auto& [name, values] : enums) {
        std::string list;
        for (const auto& value : values) {
            append_listed(list, value);
        }
        text += fmt::format("enum {} : ubyte {{ {} }}\n", name, list);
    }
    for (const auto& component : components) {
        text += fbs(component);
    }
    // Members keep their names and order when components are renamed, as those keep their numbers.
    std::map<int, std::string> members;
    for (const auto& [name, value] : recipe) {
        members[std::stoi(name.substr(1))] = name + " (init: '" + json(*find(name), value) + "')";
    }
    text += "table Recipe (template) {";
    for (const auto& [number, member] : members) {
        text += fmt::format(" m{}: {};", number, member);
    }
    return text + " }\n";
}

std::string Schema::fbs(const Declared& component) const {
    std::string attributes = component.sparse ? "sparse" : "";
    if (!component.was.empty()) {
        append_listed(attributes, "was: '" + component.was + "'");
    }
    if (!component.collection.empty()) {
        append_listed(attributes, "collection: '" + component.collection + "'");
    }
    if (component.capacity != 0) {
        append_listed(attributes, fmt::format("capacity: {}", component.capacity));
    }
    std::string members;
    for (const auto& member : component.members) {
        std::string hints = member.was.empty() ? "" : "was: '" + member.was + "'";
        for (const auto& init : member.init) {
            append_listed(hints, "init: '" + json(member, init) + "'");
        }
        members += fmt::format(" {}: {}{};", member.name, spelled(member), in_brackets(hints));
    }
    return fmt::format("{} {}{} {{{} }}\n",
                       component.kind == Declared::Kind::structure ? "struct" : "table",
                       component.name, in_brackets(attributes), members);
}

std::string Schema::json(const Declared& component, const Node& value) const {
    std::string list;
    for (const auto& member : component.members) {
        if (const auto& field = value.fields.at(member.name); !field.is_absent) {
            append_listed(list, fmt::format(R"("{}":{})", member.name, json(member, field)));
        }
    }
    if (component.collection == "array_ring") {
        append_listed(list, fmt::format(R"("capacity":{})", static_cast<int>(value.number)));
    }
    return "{" + list + "}";
}

std::string Schema::json(const Member& member, const Node& value) const {
    if (member.length != 0 || member.is_vector) {
        std::string list;
        for (const auto& item : value.items) {
            append_listed(list, json(Member{.type = member.type}, item));
        }
        return "[" + list + "]";
    }
    if (const auto* structure = find(member.type)) {
        return json(*structure, value);
    }
    if (member.type == "string" || enums.contains(member.type)) {
        return '"' + value.text + '"';
    }
    if (member.type == "bool") {
        return value.number != 0 ? "true" : "false";
    }
    return fmt::format("{}", value.number);
}

std::string Schema::layout(const Declared& component) const {
    auto text =
        fmt::format("{} {} {} {{", component.name, component.collection, component.capacity);
    for (const auto& member : component.members) {
        text += member.name + ":" + spelled(member);
        if (const auto* structure = find(member.type)) {
            text += layout(*structure);
        } else if (enums.contains(member.type)) {
            for (const auto& value : enums.at(member.type)) {
                append_listed(text, value);
            }
        }
        text += ";";
    }
    return text + "}";
}

void Schema::forget_hints() {
    for (auto& component : components) {
        component.was.clear();
        for (auto& member : component.members) {
            member.was.clear();
            member.init.clear();
        }
    }
}

double fitted(double number, std::string_view type) {
    static const std::map<std::string_view, std::pair<double, double>> ranges{
        {"byte", {-128, 127}},      {"ubyte", {0, 255}},
        {"short", {-32768, 32767}}, {"int", {-2147483648.0, 2147483647}},
        {"uint", {0, 4294967295}},  {"long", {-9e18, 9e18}}};
    if (const auto range = ranges.find(type); range != ranges.end()) {
        return std::clamp(std::trunc(number), range->second.first, range->second.second);
    }
    if (type == "bool") {
        return number != 0 ? 1 : 0;
    }
    return type == "float" ? static_cast<double>(static_cast<float>(number)) : number;
}

Node Converter::component(const Declared& from, const Declared& to, const Node& value) {
    Node result;
    auto left = value.fields;
    for (const auto& field : to.members) {
        const auto& source = field.was.empty() ? field.name : field.was;
        const auto old = std::ranges::find(from.members, source, &Member::name);
        if (old != from.members.end() && left.erase(source) != 0) {
            result.fields[field.name] = member(*old, field, value.fields.at(source));
        } else {
            result.fields[field.name] = initial(field, to.kind == Declared::Kind::table);
        }
    }
    for (const auto& [name, dropped] : left) {
        const Member& old = *std::ranges::find(from.members, name, &Member::name);
        has_lost |= old.is_vector ? !dropped.items.empty() : !is_zero(old.type, dropped);
    }
    if (to.capacity != 0) {
        const bool keeps_length = from.collection == "array_ring" && to.collection == "array_ring";
        result.number = keeps_length ? value.number : static_cast<double>(to.capacity);
        auto& items = result.fields.begin()->second.items;
        for (; static_cast<double>(items.size()) > result.number; has_lost = true) {
            items.erase(items.begin());
        }
    }
    // Text is never absent.
    if (to.kind == Declared::Kind::table && to.members.size() == 1) {
        result.fields.begin()->second.is_absent &= to.members[0].type != "string";
    }
    return result;
}

Node Converter::member(const Member& from, const Member& to, const Node& value) {
    if (value.is_absent) {
        return value;
    }
    if (from.length == 0 && to.length == 0 && !to.is_vector) {
        return element(from.type, to.type, value);
    }
    const auto old = from.length == 0 && !from.is_vector ? std::vector{value} : value.items;
    const auto count = to.is_vector ? old.size() : std::max<std::size_t>(to.length, 1);
    Node result;
    for (std::size_t i = 0; i < std::max(count, old.size()); ++i) {
        if (i >= count) {
            has_lost |= !is_zero(from.type, old[i]);
        } else if (i >= old.size()) {
            result.items.push_back(initial({.type = to.type}, false));
        } else {
            result.items.push_back(element(from.type, to.type, old[i]));
        }
    }
    return to.length == 0 && !to.is_vector ? result.items[0] : result;
}

Node Converter::element(const std::string& from, const std::string& to, const Node& value) {
    if (const auto* structure = before.find(from)) {
        return component(*structure, *after.find(to), value);
    }
    Node result = value;
    if (const auto values = after.enums.find(to); values != after.enums.end()) {
        if (std::ranges::count(values->second, value.text) == 0) {
            result.text = values->second.front();
        }
    } else {
        result.number = fitted(value.number, to);
    }
    has_lost |= result.number != value.number || result.text != value.text;
    return result;
}

Node Converter::initial(const Member& member, bool is_in_table) const {
    if (!member.init.empty()) {
        return member.init[0];
    }
    const auto* structure = after.find(member.type);
    Node result;
    if (is_in_table && (member.is_vector || structure != nullptr || member.type == "string")) {
        result.is_absent = true;
    } else if (member.length != 0) {
        result.items.assign(member.length, initial({.type = member.type}, false));
    } else if (structure != nullptr) {
        for (const auto& inner : structure->members) {
            result.fields[inner.name] = initial(inner, false);
        }
    } else if (after.enums.contains(member.type)) {
        result.text = after.enums.at(member.type).front();
    }
    return result;
}

bool Converter::is_zero(const std::string& type, const Node& value) const {
    if (value.is_absent || !value.items.empty()) {
        return std::ranges::all_of(value.items,
                                   [&](const Node& item) { return is_zero(type, item); });
    }
    if (const auto* structure = before.find(type)) {
        return std::ranges::all_of(structure->members, [&](const Member& inner) {
            return is_zero(inner.type, value.fields.at(inner.name));
        });
    }
    const auto values = before.enums.find(type);
    return value.number == 0 &&
           value.text == (values != before.enums.end() ? values->second.front() : "");
}

}  // namespace ecsd::test::named
