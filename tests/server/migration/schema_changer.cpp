#include "server/migration/schema_changer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

namespace ecsd::test::named {
namespace {

using Kind = Declared::Kind;

constexpr std::array number_types{"bool", "byte", "ubyte", "short", "int",
                                  "uint", "long", "float", "double"};
constexpr std::array sample_numbers{0.0,    0.0, 1.0, -1.0,       7.0, 200.0,
                                    -129.0, 0.1, 2.5, 16777217.0, 3e9};
constexpr std::array collection_kinds{"queue", "list", "fixed_ring", "fixed_list", "array_ring"};

bool is_held(const Schema& schema, const std::string& type) {
    return std::ranges::any_of(schema.components, [&](const Declared& component) {
        return std::ranges::count(component.members, type, &Member::type) != 0;
    });
}

}  // namespace

Schema SchemaChanger::first_schema() {
    return {
        .enums = {{"E", {"A", "B", "C"}}},
        .components = {
            {"C0", Kind::structure, {{"x", "float"}, {"e", "E"}, {"n", "short"}}},
            {"C1", Kind::structure, {{"in", "C0"}, {"many", "C0", 2}, {"b", "ubyte", 3}}},
            {"C2", Kind::structure, {{"hp", "int"}, {"top", "int"}}, "", 0, true},
            {"C3", Kind::collection, {{"items", "C0", 0, true}}, "array_ring", 3},
            {"C4", Kind::collection, {{"items", "int", 0, true}}, "list"},
            {"C5", Kind::table, {{"s", "string"}, {"at", "C0"}, {"e", "E"}, {"v", "int", 0, true}}},
            {"C6", Kind::table, {{"s", "string"}}},
            {"C7", Kind::table}}};
}

Node SchemaChanger::value(const Schema& schema, const Declared& component) {
    Node result;
    for (const auto& member : component.members) {
        result.fields[member.name] = value(schema, member);
    }
    if (component.capacity != 0) {
        const bool has_own = component.collection == "array_ring" && random_.one_in(2);
        const std::size_t room = has_own ? 1 + random_.below(5U) : component.capacity;
        auto& items = result.fields.begin()->second.items;
        items.resize(std::min(items.size(), room));
        result.number = static_cast<double>(room);
    }
    return result;
}

Node SchemaChanger::value(const Schema& schema, const Member& member) {
    Node result;
    if (member.length != 0 || member.is_vector) {
        for (auto left = member.is_vector ? random_.below(5U) : member.length; left > 0; --left) {
            result.items.push_back(value(schema, Member{.type = member.type}));
        }
    } else if (const auto* structure = schema.find(member.type)) {
        result = value(schema, *structure);
    } else if (schema.enums.contains(member.type)) {
        result.text = random_.pick(schema.enums.at(member.type));
    } else if (member.type == "string") {
        result.text = std::string(std::size_t{random_.below(3U)} * 20, 'z');
    } else {
        result.number = fitted(random_.pick(sample_numbers), member.type);
    }
    return result;
}

Changed SchemaChanger::change(const Schema& schema) {
    Changed changed{schema};
    auto& components = changed.schema.components;
    const bool changes_enum = random_.one_in(3);
    if (changes_enum) {
        changed.sorts.insert(change_enum(changed.schema.enums.at("E")));
    }
    // In order, so that an init is written for types that change no more.
    bool has_enum_user = false;
    for (auto& component : components) {
        if (random_.one_in(3)) {
            changed.sorts.insert(change_component(changed, component));
            changed.edited.insert(component.name);
        }
        if (changes_enum && !has_enum_user &&
            std::ranges::count(changed.undefined, component.name) == 0 &&
            std::ranges::count(component.members, "E", &Member::type) != 0) {
            has_enum_user = true;
            changed.edited.insert(component.name);
        }
    }
    for (const auto& name : changed.undefined) {
        std::erase_if(components, [&](const Declared& gone) { return gone.name == name; });
    }
    if (components.size() < 8) {
        Declared added{fmt::format("C{}", next_name_++), Kind::table};
        if (random_.one_in(2)) {
            added.kind = Kind::collection;
            added.members = {{"items", components.front().name, 0, true}};
            change_collection(added);
        }
        changed.edited.insert(added.name);
        components.push_back(added);
    }
    changed.sorts.erase("");
    return changed;
}

std::string SchemaChanger::change_enum(std::vector<std::string>& values) {
    const auto choice = random_.below(4);
    const auto place = values.begin() + random_.below(std::ssize(values));
    if (choice == 0 && values.size() > 2) {
        values.erase(place);
        return "drop a value";
    }
    if (choice == 1) {
        std::ranges::rotate(values, values.begin() + 1);
        return "reorder values";
    }
    values.insert(choice == 2 ? place : values.end(), fmt::format("V{}", next_name_++));
    return choice == 2 ? "insert a value" : "append a value";
}

std::string SchemaChanger::change_component(Changed& changed, Declared& component) {
    const auto choice = random_.below(10);
    if (choice == 0) {
        component.sparse = !component.sparse;
        return "switch storage";
    }
    if (choice == 1) {
        const auto number = std::stoi(component.name.substr(1));
        component.was = std::exchange(component.name, fmt::format("C{}r{}", number, next_name_++));
        for (auto& holder : changed.schema.components) {
            for (auto& member : holder.members) {
                member.type = member.type == component.was ? component.name : member.type;
            }
        }
        return "rename a component";
    }
    if (choice == 2 && component.kind != Kind::structure &&
        !is_held(changed.schema, component.name)) {
        changed.undefined.push_back(component.name);
        return "undefine";
    }
    if (component.kind == Kind::collection) {
        return choice < 7 ? change_collection(component)
                          : change_member(component, component.members.front());
    }
    return change_members(changed.schema, component);
}

Member SchemaChanger::new_member(const Schema& schema, const Declared& owner) {
    Member member{fmt::format("f{}", next_name_++), random_.pick(number_types)};
    const auto choice = random_.below(6);
    if (choice == 0) {
        member.type = "E";
    } else if (choice == 1 && &owner != schema.components.data()) {
        member.type = schema.components.front().name;
    }
    if (owner.kind == Kind::table && random_.one_in(owner.members.empty() ? 2 : 5)) {
        member.type = "string";
    } else if (random_.one_in(4)) {
        member.is_vector = owner.kind == Kind::table;
        member.length = member.is_vector ? 0 : 2;
    }
    const Node init = value(schema, member);
    // An empty init is the same as none.
    const bool is_empty =
        member.is_vector ? init.items.empty() : member.type == "string" && init.text.empty();
    if (!is_empty && random_.one_in(2)) {
        member.init = {init};
    }
    return member;
}

std::string SchemaChanger::change_members(const Schema& schema, Declared& component) {
    auto& members = component.members;
    const auto choice = random_.below(7);
    if (members.size() < 2 || (choice < 2 && members.size() < 5)) {
        const bool is_text = members.size() == 1 && members[0].type == "string";
        const auto* sort = members.empty() ? "grow a tag" : is_text ? "grow text" : "add a field";
        const auto member = new_member(schema, component);
        members.insert(members.begin() + random_.below(std::ssize(members) + 1), member);
        return sort;
    }
    const auto place = members.begin() + random_.below(std::ssize(members));
    if (choice <= 2 && members.size() > 2) {
        members.erase(place);
        return "drop a field";
    }
    if (choice == 3) {
        std::ranges::rotate(members, members.begin() + 1);
        return "reorder fields";
    }
    return change_member(component, *place);
}

std::string SchemaChanger::change_member(Declared& component, Member& member) {
    const auto choice = random_.below(4);
    if (choice == 0 && component.kind == Kind::structure) {
        member.length = (member.length + 1 + random_.below(3U)) % 4;
        return "resize an array";
    }
    if (choice != 1 && std::ranges::count(number_types, member.type) != 0) {
        member.type = random_.pick(number_types);
        return "retype a number";
    }
    member.was = std::exchange(member.name, fmt::format("f{}", next_name_++));
    return "rename a field";
}

std::string SchemaChanger::change_collection(Declared& component) {
    if (component.capacity == 0 || !random_.one_in(3)) {
        component.collection = random_.pick(collection_kinds);
    }
    const bool grows = component.collection == "queue" || component.collection == "list";
    component.capacity = grows ? 0 : 1 + random_.below(4U);
    return "become " + component.collection;
}

}  // namespace ecsd::test::named
