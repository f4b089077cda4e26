#include "types/named_type.hpp"

#include <algorithm>
#include <array>

#include "types/description.hpp"
#include "types/field.hpp"
#include "types/table_field.hpp"

namespace ecsd {

std::vector<NamedType> named_types(const Component& component) {
    using enum NamedType::Kind;
    std::vector<NamedType> types;
    const auto used = used_types(component);
    types.reserve(used.enums.size() + used.structs.size());
    for (const auto* type : used.enums) {
        types.push_back({.kind = enumeration, .name = type->name, .enumeration = type});
    }
    for (const auto* type : used.structs) {
        types.push_back({.kind = structure, .name = type->name, .structure = type});
    }
    if (const auto* document = component.document.get()) {
        for (const auto& type : document->tables) {
            types.push_back({table, type.name, nullptr, nullptr, &type, document});
        }
        for (const auto& type : document->unions) {
            types.push_back({table_union, type.name, nullptr, nullptr, &type, document});
        }
    }
    return types;
}

bool declared_alike(const Component& component, const NamedType& type) {
    if (type.kind != NamedType::Kind::table) {
        return false;
    }
    const auto& fields = type.table->fields;
    const auto count = std::ranges::count(fields, false, &TableField::deprecated);
    if (component.kind == ComponentKind::tag) {
        return count == 0;
    }
    const auto only = std::ranges::find(fields, false, &TableField::deprecated);
    if (count != 1 || only->field.name != component.element.name) {
        return false;
    }
    if (component.kind == ComponentKind::text) {
        return only->kind == TableField::Kind::string && !only->vector;
    }
    return component.kind == ComponentKind::collection && only->kind == TableField::Kind::value &&
           only->vector && type_name(only->field) == type_name(component.element);
}

std::string_view kind_phrase(NamedType::Kind kind) {
    static constexpr std::array<std::string_view, 4> phrases{"a struct", "an enum", "a table",
                                                             "a union"};
    return phrases.at(static_cast<std::size_t>(kind));
}

std::string_view kind_phrase(ComponentKind kind) {
    static constexpr std::array<std::string_view, 6> phrases{
        "a tag", "a struct", "text", "a collection", "a document", "a template"};
    return phrases.at(static_cast<std::size_t>(kind));
}

std::string_view schema_name(ComponentKind kind) {
    static constexpr std::array<std::string_view, 6> names{"tag",        "value",    "text",
                                                           "collection", "document", "template"};
    const auto number = static_cast<std::size_t>(kind);
    return number < names.size() ? names[number] : std::string_view{};
}

std::string_view schema_name(CollectionKind kind) {
    static constexpr std::array<std::string_view, 5> names{"queue", "fixed_ring", "fixed_list",
                                                           "list", "array_ring"};
    const auto number = static_cast<std::size_t>(kind);
    return number < names.size() ? names[number] : std::string_view{};
}

}  // namespace ecsd
