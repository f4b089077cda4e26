#include "attribute_check.hpp"

#include <array>

#include "field.hpp"

namespace ecsd::cli {
namespace {

/// Where an attribute stands, as bits.
enum Site : std::uint8_t {
    on_enum = 0,
    on_struct = 1,
    on_table = 2,
    on_collection = 4,
    on_template = 8,
    on_struct_field = 16,
    on_table_field = 32,
    on_template_field = 64,
    on_collection_field = 128,
};

struct AttributeRule {
    const char* name;
    unsigned sites;
    std::string_view belongs;
    /// Empty for an attribute that takes no value.
    std::string_view example;
};

constexpr unsigned on_component = on_struct | on_table | on_collection;

constexpr std::array<AttributeRule, 7> attribute_rules{{
    {"sparse", on_component, "a component", ""},
    {"collection", on_collection, "a table of one vector", R"("list")"},
    {"capacity", on_collection, "a table with (collection)", "32"},
    {"template", on_template, "a table", ""},
    {"extends", on_template, "a table with (template)", R"("Base")"},
    {"init", on_struct_field | on_table_field | on_template_field,
     "a field of a template, a struct or a document", R"("{}")"},
    {"was", on_component | on_template | on_struct_field | on_table_field | on_collection_field,
     "a struct, a table or a component's field", R"("OldName")"},
}};

/// Every attribute of a later release starts so, and must not pass for a user's own.
constexpr std::string_view reserved_prefix = "ecsd_";

Result<void> check_site(const ParsedSchema& schema, Declared what, Site site, bool strict) {
    const fb::Definition& definition = what.field != nullptr ? *what.field : what.type;
    for (const auto& entry : definition.attributes.dict) {
        if (entry.first.starts_with(reserved_prefix)) {
            return schema.refuse(what,
                                 "this release has no attribute ({}), and names that start with {} "
                                 "are kept for ecsd's own",
                                 entry.first, reserved_prefix);
        }
    }
    for (const auto& rule : attribute_rules) {
        const auto value = attribute(definition, rule.name);
        if (!value) {
            continue;
        }
        if ((rule.sites & site) == 0) {
            if (strict) {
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
