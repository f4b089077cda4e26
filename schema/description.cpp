#include "description.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include <ecsd/flat_hash_set.hpp>

#include "field.hpp"

namespace ecsd {
namespace {

void collect(const StructType& type, FlatHashSet<std::string_view>& seen, UsedTypes& used) {
    for (const auto& field : type.fields) {
        if (field.structure && !seen.contains(field.structure->name)) {
            collect(*field.structure, seen, used);
        }
        if (field.enumeration && !seen.contains(field.enumeration->name)) {
            seen.insert(field.enumeration->name);
            used.enums.push_back(field.enumeration.get());
        }
    }
    seen.insert(type.name);
    used.structs.push_back(&type);
}

/// Compares two lists of members, each of which `spell` turns into text.
template <class Member, class Spell>
std::optional<std::string> member_difference(const std::vector<Member>& original,
                                             const std::vector<Member>& changed, Spell spell) {
    const auto [was, is] = std::ranges::mismatch(original, changed, {}, spell, spell);
    if (was == original.end() && is == changed.end()) {
        return std::nullopt;
    }
    if (was == original.end()) {
        return fmt::format("\"{}\" is new", spell(*is));
    }
    if (is == changed.end()) {
        return fmt::format("\"{}\" is gone", spell(*was));
    }
    return fmt::format(R"("{}" stands where "{}" was)", spell(*is), spell(*was));
}

}  // namespace

UsedTypes used_types(const Component& component) {
    UsedTypes used;
    if (component.layout) {
        FlatHashSet<std::string_view> seen;
        collect(*component.layout, seen, used);
    }
    return used;
}

std::optional<std::string> difference(const StructType& original, const StructType& changed) {
    auto found = member_difference(original.fields, changed.fields, [](const Field& field) {
        return fmt::format("{}: {}", field.name, type_name(field));
    });
    if (!found && original.alignment != changed.alignment) {
        found =
            fmt::format("its alignment is {} and was {}", changed.alignment, original.alignment);
    }
    return found;
}

std::optional<std::string> difference(const EnumType& original, const EnumType& changed) {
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

}  // namespace ecsd
