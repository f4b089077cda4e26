#include "migration/kept_attributes.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "migration/renames.hpp"
#include "migration/type_replacer.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

/// A field of a struct or table, or a member of a union.
struct TypeMember : AttributeHolder {
    /// The name of the struct, table or union that it holds, or empty.
    std::string_view held;
};

using TypeMembers = std::vector<TypeMember>;

TypeMembers members_of(const NamedType& type) {
    const auto struct_in = [](const Field& field) {
        return field.structure ? std::string_view(field.structure->name) : std::string_view();
    };
    TypeMembers members;
    if (type.structure != nullptr) {
        for (const Field& field : type.structure->fields) {
            members.push_back({AttributeHolder::of(field), struct_in(field)});
        }
    } else if (type.table != nullptr) {
        for (const TableField& field : type.table->fields) {
            const auto& types = field.kind == TableField::Kind::table_union ? type.document->unions
                                                                            : type.document->tables;
            members.push_back({AttributeHolder::of(field),
                               holds_tables(field) ? std::string_view(types[field.index].name)
                                                   : struct_in(field.field)});
        }
    }
    return members;
}

/// For each new member, the old one that it continues: by `was`, by name, and in a table by id.
std::vector<const TypeMember*> predecessors(const TypeMembers& before, const TypeMembers& after) {
    std::vector<std::string_view> old_names;
    std::map<std::uint16_t, const TypeMember*> unmatched_by_id;
    for (const auto& member : before) {
        old_names.emplace_back(member.field->name);
        if (member.in_table != nullptr) {
            unmatched_by_id[member.in_table->id] = &member;
        }
    }
    std::vector<NameAndWas> new_names;
    for (const auto& member : after) {
        new_names.push_back({member.field->name, member.field->was});
    }
    std::vector<const TypeMember*> found(after.size());
    const auto sources = match_renamed(old_names, new_names);
    for (std::size_t i = 0; sources && i < after.size(); ++i) {
        found[i] = (*sources)[i] ? &before[*(*sources)[i]] : nullptr;
        if (found[i] != nullptr && found[i]->in_table != nullptr) {
            unmatched_by_id.erase(found[i]->in_table->id);
        }
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
        const auto* field = after[i].in_table;
        const auto old = field != nullptr ? unmatched_by_id.find(field->id) : unmatched_by_id.end();
        if (found[i] == nullptr && old != unmatched_by_id.end() &&
            old->second->in_table->kind == field->kind &&
            (field->kind != TableField::Kind::value ||
             old->second->field->type == field->field.type)) {
            found[i] = old->second;
        }
    }
    return found;
}

/// Those of `old` that `holder` is not given, as it would keep them.
Attributes inherited(const Attributes& old, const AttributeHolder& holder) {
    Attributes kept;
    for (const auto& [name, value] : old) {
        if (holder.attributes().contains(name)) {
            continue;
        }
        const auto* rule = attribute_rule(name);
        if (rule == nullptr || !rule->is_flatbuffers) {
            kept[name] = value;
        } else if (const auto fitted = fit_attribute(*rule, holder, value)) {
            kept[name] = *fitted;
        }
    }
    return kept;
}

/// Pairs each given type with the one that it continues, and then their fields.
class AttributeKeeper {
public:
    struct Kept {
        /// By the names of a type and its field.
        std::map<std::pair<std::string, std::string>, Attributes> of_fields;
        std::map<std::string, Attributes> of_components;
    };

    explicit AttributeKeeper(const Catalog& catalog) : catalog_(catalog) {}

    Kept find(std::span<const Component> given) && {
        std::set<std::string_view> given_up;
        for (const Component& component : given) {
            given_up.insert(component.was);
            add_types(component);
        }
        for (const Component& component : given) {
            const bool name_is_free = (catalog_.find_type(component.name) == nullptr &&
                                       old_component(component.name) == nullptr) ||
                                      given_up.contains(component.name);
            const bool is_renamed = !component.was.empty() && name_is_free;
            if (is_renamed) {
                pair(component.name, component.was);
            }
            const auto* old = is_renamed ? old_component(component.was) : nullptr;
            if (old == nullptr && !given_up.contains(component.name)) {
                old = old_component(component.name);
            }
            if (old != nullptr && !old->attributes.empty()) {
                kept_.of_components[component.name] =
                    inherited(old->attributes, AttributeHolder::of(component));
            }
        }
        for (const auto& [name, members] : given_types_) {
            pair(name, name);
        }
        // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way.
        for (std::size_t i = 0; i < pairs_.size(); ++i) {
            const auto [name, before] = std::move(pairs_[i]);
            keep(name, before, given_types_.at(name));
        }
        return std::move(kept_);
    }

private:
    void add_types(const Component& component) {
        for (const NamedType& type : named_types(component)) {
            if (!given_types_.contains(type.name)) {
                given_types_[type.name] = members_of(type);
            }
        }
        if (!component.element.name.empty()) {
            given_types_.try_emplace(component.name, members_of_sequence(component));
        }
    }

    /// For text or a collection.
    TypeMembers members_of_sequence(const Component& component) {
        const auto& document = *documents_.emplace_back(as_document(component));
        return members_of({.table = document.tables.data(), .document = &document});
    }

    const Component* old_component(std::string_view name) const {
        const auto* component = catalog_.try_find(name);
        return component != nullptr && component->name == name ? component : nullptr;
    }

    std::optional<TypeMembers> old_members(std::string_view name) {
        if (const auto* type = catalog_.find_type(name)) {
            return members_of(*type);
        }
        const auto* component = old_component(name);
        if (component == nullptr || component->element.name.empty()) {
            return std::nullopt;
        }
        return members_of_sequence(*component);
    }

    void pair(std::string_view name, std::string_view old_name) {
        if (!given_types_.contains(name) || paired_.contains(name)) {
            return;
        }
        if (auto before = old_members(old_name)) {
            paired_.insert(name);
            pairs_.emplace_back(name, *std::move(before));
        }
    }

    void keep(std::string_view name, const TypeMembers& before, const TypeMembers& after) {
        std::set<std::string_view> taken;
        for (const auto& member : after) {
            for (const auto& attribute : member.attributes()) {
                const auto* rule = attribute_rule(attribute.first);
                if (rule != nullptr && rule->is_single) {
                    taken.insert(attribute.first);
                }
            }
        }
        const auto olds = predecessors(before, after);
        for (std::size_t i = 0; i < after.size(); ++i) {
            if (olds[i] == nullptr) {
                continue;
            }
            pair(after[i].held, olds[i]->held);
            auto kept = inherited(olds[i]->attributes(), after[i]);
            std::erase_if(kept, [&](const auto& one) { return taken.contains(one.first); });
            if (!kept.empty()) {
                kept_.of_fields[{std::string(name), after[i].field->name}] = std::move(kept);
            }
        }
    }

    const Catalog& catalog_;
    std::vector<std::shared_ptr<const DocumentType>> documents_;
    std::map<std::string_view, TypeMembers> given_types_;
    std::set<std::string_view> paired_;
    /// The name of a given type, and the members of the one that it continues.
    std::vector<std::pair<std::string_view, TypeMembers>> pairs_;
    Kept kept_;
};

}  // namespace

Result<void> keep_attributes(const Catalog& catalog, std::span<Component> given) {
    const auto kept = AttributeKeeper(catalog).find(given);
    if (kept.of_fields.empty() && kept.of_components.empty()) {
        return {};
    }
    for (Component& component : given) {
        const auto known = component.known_attributes;
        const auto add = [&](const auto& by_holder, const auto& holder, Attributes& attributes) {
            const auto found = by_holder.find(holder);
            if (found == by_holder.end()) {
                return false;
            }
            for (const auto& attribute : found->second) {
                if (std::ranges::count(known, attribute.first) == 0) {
                    attributes.insert(attribute);
                }
            }
            return true;
        };
        add(kept.of_components, component.name, component.attributes);
        component = with_edited_fields(component, [&](std::string_view owner, Field& field) {
            return add(kept.of_fields, std::pair(std::string(owner), field.name), field.attributes);
        });
        if (const auto checked = check_attributes(component); !checked) {
            return failure(checked.error().code,
                           "{}; a client cannot drop an attribute that it does not know",
                           checked.error().message);
        }
    }
    return {};
}

}  // namespace ecsd
