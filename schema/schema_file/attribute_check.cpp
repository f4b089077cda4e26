#include "schema_file/attribute_check.hpp"

#include <string_view>
#include <utility>

#include "schema_file/member_renames.hpp"
#include "types/attributes.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

/// Null for FlatBuffers' own, which the parser judges.
const AttributeRule* own_rule(std::string_view name) {
    const auto* rule = attribute_rule(name);
    return rule != nullptr && !rule->is_flatbuffers ? rule : nullptr;
}

Result<void> check_name(const ParsedSchema& schema, Declared what, std::string_view name) {
    if (name.starts_with(reserved_attribute_prefix) && own_rule(name) == nullptr) {
        return schema.refuse(what,
                             "this release has no attribute ({}), and names that start with {} "
                             "are kept for ecsd's own",
                             name, reserved_attribute_prefix);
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
        const auto* rule = own_rule(name);
        if (rule != nullptr && name != "was" &&
            (strict || name.starts_with(reserved_attribute_prefix))) {
            return schema.refuse({type}, "({}) belongs on {}, not on {}", name, rule->belongs,
                                 member);
        }
    }
    ECSD_TRY(old_member_names(schema, type));
    return {};
}

Result<void> check_site(const ParsedSchema& schema, Declared what, AttributeSite site,
                        bool strict) {
    const fb::Definition& definition = what.field != nullptr ? *what.field : what.type;
    for (const auto& entry : definition.attributes.dict) {
        ECSD_TRY(check_name(schema, what, entry.first));
    }
    for (const auto& rule : attribute_rules()) {
        const auto value = attribute(definition, rule.name);
        if (!value || rule.is_flatbuffers) {
            continue;
        }
        if ((rule.sites & site) == 0) {
            if (strict || std::string_view(rule.name).starts_with(reserved_attribute_prefix)) {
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

std::pair<AttributeSite, AttributeSite> sites_of(const fb::StructDef& type) {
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

Result<Attributes> read_attributes(const ParsedSchema& schema, Declared what,
                                   const AttributeHolder& holder) {
    Attributes attributes;
    for (const auto& rule : attribute_rules()) {
        const auto value = attribute(what.field != nullptr ? *what.field : what.type, rule.name);
        if (!value || rule.fits == nullptr) {
            continue;
        }
        if (const auto kept = fit_attribute(rule, holder, *value)) {
            attributes[rule.name] = *kept;
        } else if (!rule.is_flatbuffers) {
            return schema.refuse(what, "{}", kept.error().message);
        }
    }
    return attributes;
}

}  // namespace ecsd::cli
