#include "types/attributes.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/description.hpp"
#include "types/table_field.hpp"
#include "types/type_checker.hpp"

namespace ecsd {
namespace {

unsigned sites_of_holder(const AttributeHolder& holder) {
    if (holder.field != nullptr) {
        return holder.in_table == nullptr ? unsigned{on_struct_field}
                                          : unsigned{on_table_field | on_collection_field};
    }
    switch (holder.component->kind) {
        case ComponentKind::value:
            return on_struct;
        case ComponentKind::collection:
            return on_collection;
        case ComponentKind::entity_template:
            return on_template;
        default:
            return on_table;
    }
}

std::string attribute_text(const std::string& name, const std::string& value) {
    return value.empty() ? name : fmt::format(R"({}: "{}")", name, value);
}

/// So a value can stand between quotes in a schema, a message or a terminal as it is.
bool is_plain_value(std::string_view value) {
    return value.size() <= max_identifier_bytes && std::ranges::all_of(value, [](char c) {
               return c >= ' ' && c <= '~' && c != '"' && c != '\\';
           });
}

Result<void> check_attribute(const AttributeHolder& holder, const std::string& name,
                             const std::string& value) {
    ECSD_TRY(check_identifier(name, Dots::refused));
    if (!is_plain_value(value)) {
        return failure(ErrorCode::invalid_argument,
                       "the value of ({}) must be at most {} printable ASCII characters, with no "
                       "double quote or backslash",
                       name, max_identifier_bytes);
    }
    const auto* rule = attribute_rule(name);
    if (rule == nullptr && name.starts_with(reserved_attribute_prefix)) {
        return {};
    }
    if (rule == nullptr || rule->fits == nullptr) {
        return failure(ErrorCode::invalid_argument, "({}) is not among a description's attributes",
                       name);
    }
    const auto kept = fit_attribute(*rule, holder, value);
    ECSD_TRY(kept);
    if (*kept != value) {
        return failure(ErrorCode::invalid_argument, "({}) must be written ({})",
                       attribute_text(name, value), attribute_text(name, *kept));
    }
    return {};
}

Result<void> check_holder(const AttributeHolder& holder) {
    if (holder.attributes().size() > max_attributes) {
        return failure(ErrorCode::limit_exceeded, "it has more than {} attributes", max_attributes);
    }
    for (const auto& [name, value] : holder.attributes()) {
        ECSD_TRY(check_attribute(holder, name, value));
    }
    return {};
}

/// For a struct, a table or a union.
template <class Type>
Result<void> check_attributes_in(const Type& type) {
    std::set<std::string_view> seen;
    for (const auto& member : type.fields) {
        const auto holder = AttributeHolder::of(member);
        if (const auto checked = check_holder(holder); !checked) {
            return at_place(type.name + '.' + holder.field->name, checked.error());
        }
        for (const auto& [name, value] : holder.attributes()) {
            const auto* rule = attribute_rule(name);
            if (rule != nullptr && rule->is_single && !seen.insert(name).second) {
                return failure(ErrorCode::invalid_argument, "{}.{} is a second {}", type.name,
                               holder.field->name, name);
            }
        }
    }
    return {};
}

}  // namespace

Result<std::string> fit_attribute(const AttributeRule& rule, const AttributeHolder& holder,
                                  std::string_view value) {
    if ((rule.sites & sites_of_holder(holder)) == 0 || !rule.fits(holder)) {
        return failure(ErrorCode::invalid_argument, "({}) belongs on {}", rule.name, rule.belongs);
    }
    if (rule.read_value == nullptr) {
        return std::string();
    }
    auto kept = rule.read_value(holder, value);
    if (!kept) {
        return at_place(fmt::format("in ({})", rule.name), kept.error());
    }
    return kept;
}

void respell_attributes(Field& field) {
    for (auto& [name, value] : field.attributes) {
        const auto* rule = attribute_rule(name);
        if (rule != nullptr && rule->read_value != nullptr) {
            if (const auto kept = rule->read_value(AttributeHolder::of(field), value)) {
                value = *kept;
            }
        }
    }
}

Result<void> check_attributes(const Component& component) {
    if (const auto checked = check_holder(AttributeHolder::of(component)); !checked) {
        return at_place(component.name, checked.error());
    }
    for (const auto* type : used_types(component).structs) {
        ECSD_TRY(check_attributes_in(*type));
    }
    if (component.is_variable()) {
        const auto document = as_document(component);
        for (const auto* types : {&document->tables, &document->unions}) {
            for (const auto& type : *types) {
                ECSD_TRY(check_attributes_in(type));
            }
        }
    }
    return {};
}

std::vector<std::string> attribute_texts(const Attributes& attributes) {
    std::vector<std::string> texts;
    for (const auto& rule : attribute_rules()) {
        if (const auto found = attributes.find(rule.name); found != attributes.end()) {
            texts.push_back(attribute_text(found->first, found->second));
        }
    }
    for (const auto& [name, value] : attributes) {
        if (attribute_rule(name) == nullptr) {
            texts.push_back(attribute_text(name, value));
        }
    }
    return texts;
}

std::string attribute_list(const std::vector<std::string>& texts) {
    return texts.empty() ? "" : fmt::format(" ({})", fmt::join(texts, ", "));
}

std::string attribute_list(const Attributes& attributes) {
    return attribute_list(attribute_texts(attributes));
}

bool needs_migration(const Attributes& before, const Attributes& after) {
    return !std::ranges::includes(after, before) ||
           std::ranges::any_of(after, [&](const auto& attribute) {
               const auto* rule = attribute_rule(attribute.first);
               return !before.contains(attribute.first) &&
                      (rule == nullptr || !rule->is_flatbuffers);
           });
}

Component without_attributes(Component component) {
    component.attributes.clear();
    return with_edited_fields(std::move(component), [](std::string_view /*owner*/, Field& field) {
        return !std::exchange(field.attributes, {}).empty();
    });
}

Features features_to_keep(const Component& component) {
    Features needed;
    const auto add = [&](const Attributes& attributes) {
        for (const auto& [name, value] : attributes) {
            if (name.starts_with(reserved_attribute_prefix)) {
                needed.push_back(name == sampled_attribute ? sampled_feature
                                                           : field_attributes_feature);
            }
        }
    };
    add(component.attributes);
    with_edited_fields(component, [&](std::string_view /*owner*/, const Field& field) {
        add(field.attributes);
        return false;
    });
    return needed;
}

}  // namespace ecsd
