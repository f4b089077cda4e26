#include <algorithm>

#include <fmt/format.h>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/recipe.hpp>

#include "base/text.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

using Difference = std::optional<std::string>;

template <class Member, class Spell>
std::vector<std::string> spell_each(const std::vector<Member>& members, Spell spell) {
    std::vector<std::string> spelled;
    spelled.reserve(members.size());
    for (const auto& member : members) {
        spelled.push_back(spell(member));
    }
    return spelled;
}

Difference list_difference(const std::vector<std::string>& original,
                           const std::vector<std::string>& changed) {
    const auto [was, is] = std::ranges::mismatch(original, changed);
    if (was == original.end() && is == changed.end()) {
        return std::nullopt;
    }
    if (was == original.end()) {
        return fmt::format("\"{}\" is new", *is);
    }
    if (is == changed.end()) {
        return fmt::format("\"{}\" is gone", *was);
    }
    return fmt::format(R"("{}" stands where "{}" was)", *is, *was);
}

/// Compares two lists of members, each of which `spell` turns into text.
template <class Member, class Spell>
Difference member_difference(const std::vector<Member>& original,
                             const std::vector<Member>& changed, Spell spell) {
    return list_difference(spell_each(original, spell), spell_each(changed, spell));
}

std::vector<std::string> spell_fields(const NamedType& type) {
    return spell_each(type.table->fields, [&](const TableField& field) {
        const auto value = default_text(field);
        std::string attributes;
        for (const auto& text : attribute_texts(field.field.attributes)) {
            attributes += ", " + text;
        }
        return fmt::format(
            "{}: {}{}{} (id: {}{}{}{}{})", field.field.name, type_name(*type.document, field),
            value.empty() ? "" : " = ", value, field.id, field.required ? ", required" : "",
            field.deprecated ? ", deprecated" : "",
            field.alignment != 0 ? fmt::format(", force_align: {}", field.alignment) : "",
            attributes);
    });
}

Difference table_difference(const NamedType& original, const NamedType& changed) {
    if (auto found = list_difference(spell_fields(original), spell_fields(changed))) {
        return found;
    }
    // Long strings, and NaNs, can differ and yet be spelled alike.
    for (std::size_t i = 0; i < changed.table->fields.size(); ++i) {
        const auto& field = changed.table->fields[i];
        if (!std::ranges::equal(declared_default(original.table->fields[i]),
                                declared_default(field))) {
            return fmt::format("the default of {} has changed", field.field.name);
        }
    }
    return std::nullopt;
}

Difference recipe_difference(const Recipe& original, const Recipe& changed) {
    auto found = member_difference(original.bases, changed.bases,
                                   [](const std::string& base) { return "extends " + base; });
    if (!found) {
        found = member_difference(original.members, changed.members, [](const auto& member) {
            return fmt::format("{}: {}", member.name, member.component);
        });
    }
    if (!found && original != changed) {
        found = fmt::format("the initial value of {} has changed",
                            std::ranges::mismatch(original.members, changed.members).in2->name);
    }
    return found;
}

/// What is no part of a struct, enum, table or union.
Difference outline_difference(const Component& original, const Component& changed) {
    if (original.name != changed.name) {
        return fmt::format("it was named {}", original.name);
    }
    if (original.kind != changed.kind) {
        return fmt::format("it was not {}, but {}", kind_phrase(changed.kind),
                           kind_phrase(original.kind));
    }
    if (original.sparse != changed.sparse) {
        return original.sparse ? "it was sparse" : "it was not sparse";
    }
    if (original.collection != changed.collection) {
        return fmt::format("its collection is {} and was {}", schema_name(changed.collection),
                           schema_name(original.collection));
    }
    if (original.capacity != changed.capacity) {
        return fmt::format("its capacity is {} and was {}", changed.capacity, original.capacity);
    }
    if (changed.document && original.document->identifier != changed.document->identifier) {
        return fmt::format("its file identifier is {} and was {}",
                           in_quotes(changed.document->identifier),
                           in_quotes(original.document->identifier));
    }
    if (original.attributes != changed.attributes) {
        return list_difference(attribute_texts(original.attributes),
                               attribute_texts(changed.attributes));
    }
    if (changed.recipe) {
        return recipe_difference(*original.recipe, *changed.recipe);
    }
    const auto spell = [](const Component& component) {
        const Field& element = component.element;
        const auto attributes = attribute_list(element.attributes);
        return component.kind == ComponentKind::text
                   ? fmt::format("{}: string{}", element.name, attributes)
                   : fmt::format("{}: [{}]{}", element.name, type_name(element), attributes);
    };
    return list_difference({spell(original)}, {spell(changed)});
}

}  // namespace

Difference difference(const StructType& original, const StructType& changed) {
    auto found = member_difference(original.fields, changed.fields, [](const Field& field) {
        return fmt::format("{}: {}{}", field.name, type_name(field),
                           attribute_list(field.attributes));
    });
    if (!found && original.alignment != changed.alignment) {
        found =
            fmt::format("its alignment is {} and was {}", changed.alignment, original.alignment);
    }
    return found;
}

Difference difference(const EnumType& original, const EnumType& changed) {
    if (original.underlying != changed.underlying) {
        return fmt::format("its type is {} and was {}", schema_name(changed.underlying),
                           schema_name(original.underlying));
    }
    if (original.bit_flags != changed.bit_flags) {
        return changed.bit_flags ? "bit_flags is new" : "bit_flags is gone";
    }
    return member_difference(original.values, changed.values, [](const EnumValue& value) {
        return fmt::format("{} = {}", value.name, value.value);
    });
}

Difference difference(const NamedType& original, const NamedType& changed) {
    if (original.kind != changed.kind) {
        return fmt::format("it was not {}", kind_phrase(changed.kind));
    }
    switch (changed.kind) {
        case NamedType::Kind::structure:
            return difference(*original.structure, *changed.structure);
        case NamedType::Kind::enumeration:
            return difference(*original.enumeration, *changed.enumeration);
        default:
            return table_difference(original, changed);
    }
}

Difference difference(const Component& original, const Component& changed) {
    if (auto found = outline_difference(original, changed)) {
        return found;
    }
    FlatHashMap<std::string_view, NamedType> originals;
    for (const auto& type : named_types(original)) {
        originals[type.name] = type;
    }
    const auto types = named_types(changed);
    std::size_t shared = 0;
    for (const auto& type : types) {
        if (const auto* known = originals.find(type.name)) {
            ++shared;
            if (const auto how = difference(*known, type)) {
                return type.name == changed.name ? *how : fmt::format("in {}, {}", type.name, *how);
            }
        }
    }
    if (shared != types.size() || shared != originals.size()) {
        return "it lists other tables or unions";
    }
    return std::nullopt;
}

}  // namespace ecsd
