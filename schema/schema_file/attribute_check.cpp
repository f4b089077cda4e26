#include "schema_file/attribute_check.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "schema_file/member_renames.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

/// Where an attribute stands, as bits.
enum Site : std::uint16_t {
    on_struct = 1,
    on_table = 2,
    on_collection = 4,
    on_template = 8,
    on_struct_field = 16,
    on_table_field = 32,
    on_template_field = 64,
    on_collection_field = 128,
    on_enum = 256,
};

struct AttributeRule {
    const char* name;
    unsigned sites;
    std::string_view belongs;
    /// Empty for an attribute that takes no value.
    std::string_view example;
};

constexpr unsigned on_component = on_struct | on_table | on_collection;

constexpr std::array<AttributeRule, 8> attribute_rules{{
    {"sparse", on_component, "a component", ""},
    {"collection", on_collection, "a table of one vector", R"("list")"},
    {"capacity", on_collection, "a table with (collection)", "32"},
    {"template", on_template, "a table", ""},
    {"extends", on_template, "a table with (template)", R"("Base")"},
    {"init", on_struct_field | on_table_field | on_template_field,
     "a field of a template, a struct or a document", R"("{}")"},
    {"was", on_component | on_template | on_struct_field | on_table_field | on_collection_field,
     "a struct, a table or a component's field", R"("OldName")"},
    {"ecsd_renamed", on_enum, "an enum or a union", R"("Old -> New")"},
}};

/// Every attribute of a later release starts so, and must not pass for a user's own.
constexpr std::string_view reserved_prefix = "ecsd_";

const AttributeRule* rule_named(std::string_view name) {
    const auto* found = std::ranges::find(attribute_rules, name, &AttributeRule::name);
    return found != attribute_rules.end() ? found : nullptr;
}

Result<void> check_name(const ParsedSchema& schema, Declared what, std::string_view name) {
    if (name.starts_with(reserved_prefix) && rule_named(name) == nullptr) {
        return schema.refuse(what,
                             "this release has no attribute ({}), and names that start with {} "
                             "are kept for ecsd's own",
                             name, reserved_prefix);
    }
    if (parser_is_recent && (name == "offset64" || name == "vector64")) {
        return schema.refuse(what, "a document has 32-bit offsets, so it cannot have ({})", name);
    }
    return {};
}

/// For an enum or a union.
Result<void> check_members(const ParsedSchema& schema, const fb::EnumDef& type, bool strict) {
    if (type.is_union && type.underlying_type.base_type != fb::BASE_TYPE_UTYPE) {
        return schema.refuse({type}, "a union's tag is one byte, so it cannot have a base type");
    }
    for (const auto& [member, name, literal] : schema.member_attributes(type)) {
        ECSD_TRY(check_name(schema, {type}, name));
        const auto* rule = rule_named(name);
        if (rule != nullptr && name != "was" && (strict || name.starts_with(reserved_prefix))) {
            return schema.refuse({type}, "({}) belongs on {}, not on {}", name, rule->belongs,
                                 member);
        }
    }
    ECSD_TRY(old_member_names(schema, type));
    return {};
}

Result<void> check_site(const ParsedSchema& schema, Declared what, Site site, bool strict) {
    const fb::Definition& definition = what.field != nullptr ? *what.field : what.type;
    for (const auto& entry : definition.attributes.dict) {
        ECSD_TRY(check_name(schema, what, entry.first));
    }
    for (const auto& rule : attribute_rules) {
        const auto value = attribute(definition, rule.name);
        if (!value) {
            continue;
        }
        if ((rule.sites & site) == 0) {
            if (strict || std::string_view(rule.name).starts_with(reserved_prefix)) {
                return schema.refuse(what, "({}) belongs on {}", rule.name, rule.belongs);
            }
        } else if (rule.example.empty() && !value->empty()) {
            return schema.refuse(what, "write ({}) with no value, or leave it out", rule.name);
        } else if (!rule.example.empty() && value->empty()) {
            return schema.refuse(what, "({0}) needs a value, as in ({0}: {1})", rule.name,
                                 rule.example);
        }
    }
    return {};
}

std::pair<Site, Site> sites_of(const fb::StructDef& type) {
    if (type.fixed) {
        return {on_struct, on_struct_field};
    }
    if (attribute(type, "template")) {
        return {on_template, on_template_field};
    }
    if (attribute(type, "collection")) {
        return {on_collection, on_collection_field};
    }
    return {on_table, on_table_field};
}

}  // namespace

Result<void> check_attributes(const ParsedSchema& schema) {
    const bool strict = schema.find(schema_name(FieldType::handle), {}) != nullptr;
    for (const auto* type : schema.enums()) {
        ECSD_TRY(check_site(schema, {*type}, on_enum, strict));
        ECSD_TRY(check_members(schema, *type, strict));
    }
    for (const auto* type : schema.types()) {
        const auto [own_site, field_site] = sites_of(*type);
        ECSD_TRY(check_site(schema, {*type}, own_site, strict));
        for (const auto* field : type->fields.vec) {
            ECSD_TRY(check_site(schema, {*type, field}, field_site, strict));
        }
    }
    return {};
}

}  // namespace ecsd::cli
