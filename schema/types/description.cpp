#include "types/description.hpp"

#include <algorithm>
#include <string_view>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/flat_hash_set.hpp>
#include <ecsd/recipe.hpp>

#include "types/table_field.hpp"

namespace ecsd {
namespace {

void collect(const Field& field, FlatHashSet<std::string_view>& seen, UsedTypes& used) {
    if (field.structure && !seen.contains(field.structure->name)) {
        for (const auto& inner : field.structure->fields) {
            collect(inner, seen, used);
        }
        seen.insert(field.structure->name);
        used.structs.push_back(field.structure.get());
    }
    if (field.enumeration && !seen.contains(field.enumeration->name)) {
        seen.insert(field.enumeration->name);
        used.enums.push_back(field.enumeration.get());
    }
}

/// Copies each struct that has a changed field somewhere inside once, and shares the others.
class FieldEditor {
public:
    explicit FieldEditor(const FieldEdit& edit) : edit_(edit) {}

    /// Returns whether anything changed.
    bool edit(std::string_view owner, Field& field) {
        const bool changed = edit_(owner, field);
        return edit(field.structure) || changed;
    }

    bool edit(std::shared_ptr<const StructType>& type) {
        if (!type) {
            return false;
        }
        const auto original = type;
        if (const auto* known = edited_.find(original.get())) {
            type = known->second;
            return type != original;
        }
        StructType copy = *type;
        bool changed = false;
        for (auto& field : copy.fields) {
            changed = edit(copy.name, field) || changed;
        }
        if (changed) {
            type = std::make_shared<const StructType>(std::move(copy));
        }
        edited_[original.get()] = {original, type};
        return changed;
    }

    void edit(std::shared_ptr<const DocumentType>& document) {
        DocumentType copy = *document;
        bool changed = false;
        for (auto* types : {&copy.tables, &copy.unions}) {
            for (auto& type : *types) {
                for (auto& field : type.fields) {
                    changed = edit(type.name, field.field) || changed;
                }
            }
        }
        if (changed) {
            document = std::make_shared<const DocumentType>(std::move(copy));
        }
    }

private:
    using Shared = std::shared_ptr<const StructType>;

    const FieldEdit& edit_;
    /// Holds each original too, so that its address is not used again.
    FlatHashMap<const StructType*, std::pair<Shared, Shared>> edited_;
};

/// Null if it has no hints.
std::shared_ptr<const EnumType> copy_without_hints(const EnumType& type) {
    if (std::ranges::all_of(type.values,
                            [](const EnumValue& value) { return value.was.empty(); })) {
        return nullptr;
    }
    EnumType copy = type;
    for (auto& value : copy.values) {
        value.was.clear();
    }
    return std::make_shared<const EnumType>(std::move(copy));
}

/// Covers a table, its vtable, and the lengths and padding of its strings and vectors.
constexpr std::size_t bytes_per_table = 96;

std::size_t attribute_bytes(const Attributes& attributes) {
    std::size_t bytes = 0;
    for (const auto& [name, value] : attributes) {
        bytes += bytes_per_table + name.size() + value.size();
    }
    return bytes;
}

std::size_t field_bytes(const Field& field) {
    return bytes_per_table + field.name.size() + field.was.size() + field.init.size() +
           attribute_bytes(field.attributes);
}

std::size_t document_type_bytes(const DocumentType& document) {
    std::size_t bytes = bytes_per_table;
    for (const auto* types : {&document.tables, &document.unions}) {
        for (const auto& type : *types) {
            bytes += bytes_per_table + type.name.size();
            for (const auto& field : type.fields) {
                bytes += bytes_per_table + field_bytes(field.field) + field.default_value.size();
            }
        }
    }
    return bytes;
}

std::size_t recipe_bytes(const Recipe& recipe) {
    std::size_t bytes = bytes_per_table;
    for (const auto& base : recipe.bases) {
        bytes += bytes_per_table + base.size();
    }
    for (const auto& member : recipe.members) {
        bytes += bytes_per_table + member.name.size() + member.component.size();
        for (const auto& value : member.values) {
            bytes += bytes_per_table + value.field.size() + value.data.size();
        }
    }
    return bytes;
}

}  // namespace

UsedTypes used_types(const Component& component) {
    UsedTypes used;
    FlatHashSet<std::string_view> seen;
    collect({.structure = component.layout}, seen, used);
    collect(component.element, seen, used);
    if (const auto& document = component.document) {
        for (const auto* types : {&document->tables, &document->unions}) {
            for (const auto& type : *types) {
                for (const auto& field : type.fields) {
                    collect(field.field, seen, used);
                }
            }
        }
    }
    return used;
}

Component with_edited_fields(Component component, const FieldEdit& edit) {
    FieldEditor editor(edit);
    editor.edit(component.layout);
    editor.edit(component.name, component.element);
    if (component.document) {
        editor.edit(component.document);
    }
    return component;
}

Component without_hints(Component component) {
    component.was.clear();
    component.known_attributes = std::vector<std::string>{};
    FlatHashMap<std::string, std::shared_ptr<const EnumType>> plain_enums;
    for (const auto* type : used_types(component).enums) {
        if (auto plain = copy_without_hints(*type)) {
            plain_enums[type->name] = std::move(plain);
        }
    }
    return with_edited_fields(std::move(component), [&](std::string_view /*owner*/, Field& field) {
        const auto* plain = field.enumeration ? plain_enums.find(field.enumeration->name) : nullptr;
        const bool had_hints = plain != nullptr || !field.was.empty() || !field.init.empty();
        if (plain != nullptr) {
            field.enumeration = *plain;
        }
        field.was.clear();
        field.init = std::vector<std::byte>{};
        return had_hints;
    });
}

std::size_t description_bytes(const Component& component) {
    std::size_t bytes = 2 * (bytes_per_table + component.name.size()) + component.was.size() +
                        field_bytes(component.element) + attribute_bytes(component.attributes);
    for (const auto& name : component.known_attributes) {
        bytes += bytes_per_table + name.size();
    }
    const auto used = used_types(component);
    for (const auto* type : used.structs) {
        bytes += bytes_per_table + type->name.size();
        for (const auto& field : type->fields) {
            bytes += field_bytes(field);
        }
    }
    for (const auto* type : used.enums) {
        bytes += bytes_per_table + type->name.size();
        for (const auto& value : type->values) {
            bytes += bytes_per_table + value.name.size() + value.was.size();
        }
    }
    return bytes + (component.document ? document_type_bytes(*component.document) : 0) +
           (component.recipe ? recipe_bytes(*component.recipe) : 0);
}

std::size_t alignment_of(const Component& component) {
    switch (component.kind) {
        case ComponentKind::value:
            return component.layout->alignment;
        case ComponentKind::collection:
            return component.element.alignment();
        case ComponentKind::document:
            return alignment_of(*component.document);
        default:
            return 1;
    }
}

}  // namespace ecsd
