#include "types/attribute_table.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/field.hpp"
#include "types/rules.hpp"

namespace ecsd {
namespace {

/// In a struct, or else a field of a table that is in use and is of this kind.
bool holds_kind(const AttributeHolder& holder, TableField::Kind kind) {
    return holder.in_table == nullptr
               ? kind == TableField::Kind::value
               : holder.in_table->kind == kind && !holder.in_table->deprecated;
}

bool can_be_key(const AttributeHolder& holder) {
    const TableField* field = holder.in_table;
    return (holds_kind(holder, TableField::Kind::value) ||
            holds_kind(holder, TableField::Kind::string)) &&
           (field == nullptr || (!field->vector && !field->optional));
}

bool can_be_hashed(const AttributeHolder& holder) {
    const Field& field = *holder.field;
    return holds_kind(holder, TableField::Kind::value) && is_integer(field.type) &&
           field.element_size() > 1 && field.length == 0;
}

/// The function has as many bits as its field, so it follows a field that is widened.
Result<std::string> read_hash_function(const AttributeHolder& holder, std::string_view value) {
    const auto family = value.substr(0, value.find('_'));
    if (family != "fnv1" && family != "fnv1a") {
        return failure(ErrorCode::unsupported_feature, "{} is an unknown hash function",
                       in_quotes(value));
    }
    return fmt::format("{}_{}", family, 8 * holder.field->element_size());
}

bool can_be_flexbuffer(const AttributeHolder& holder) {
    return holds_kind(holder, TableField::Kind::value) && holder.in_table->vector &&
           holder.field->type == FieldType::uint8;
}

bool is_one_value_in_struct(const AttributeHolder& holder) {
    return holder.in_table == nullptr && holder.field->length == 0;
}

bool is_one_string(const AttributeHolder& holder) {
    return holds_kind(holder, TableField::Kind::string) && !holder.in_table->vector;
}

bool can_be_relation(const AttributeHolder& holder) {
    return holder.field->type == FieldType::handle &&
           (holder.in_table != nullptr ? holder.in_table->vector : holder.field->length == 0);
}

bool can_be_unique(const AttributeHolder& holder) {
    const FieldType type = holder.field->type;
    return is_one_string(holder) ||
           (is_one_value_in_struct(holder) && (is_integer(type) || type == FieldType::handle));
}

bool can_be_indexed(const AttributeHolder& holder) {
    const FieldType type = holder.field->type;
    return is_one_string(holder) ||
           (is_one_value_in_struct(holder) && (is_integer(type) || is_float(type)));
}

bool can_be_bounded(const AttributeHolder& holder) {
    return is_number(*holder.field);
}

Result<std::string> spell_policy(const AttributeHolder& /*holder*/, std::string_view value) {
    const auto policy = read_policy(value);
    ECSD_TRY(policy);
    return std::string(to_string(*policy));
}

Result<std::string> spell_axes(const AttributeHolder& holder, std::string_view value) {
    const auto axes = read_axes(*holder.component, value);
    ECSD_TRY(axes);
    return fmt::to_string(fmt::join(names_of(*axes), ","));
}

Result<std::string> spell_bound(const AttributeHolder& holder, std::string_view value) {
    return bound_text(*holder.field, value);
}

Result<std::string> spell_interval(const AttributeHolder& /*holder*/, std::string_view value) {
    const auto interval = read_sample_interval(value);
    ECSD_TRY(interval);
    return duration_text(*interval);
}

constexpr unsigned on_component = on_struct | on_table | on_collection;
constexpr unsigned on_field = on_struct_field | on_table_field | on_collection_field;

constexpr std::array attribute_table{
    AttributeRule{"sparse", on_component, "a component"},
    AttributeRule{"collection", on_collection, "a table of one vector", R"("list")"},
    AttributeRule{"capacity", on_collection, "a table with (collection)", "32"},
    AttributeRule{"template", on_template, "a table"},
    AttributeRule{"extends", on_template, "a table with (template)", R"("Base")"},
    AttributeRule{"init", on_struct_field | on_table_field | on_template_field,
                  "a field of a template, a struct or a document", R"("{}")"},
    AttributeRule{"was", on_component | on_template | on_field,
                  "a struct, a table or a component's field", R"("OldName")"},
    AttributeRule{"ecsd_renamed", on_enum, "an enum or a union", R"("Old -> New")"},
    AttributeRule{.name = key_attribute,
                  .sites = on_field,
                  .belongs = "a field of one value or string that cannot be null",
                  .fits = can_be_key,
                  .is_flatbuffers = true,
                  .is_single = true},
    AttributeRule{.name = hash_attribute,
                  .sites = on_field,
                  .belongs = "an integer field of 16 bits or more",
                  .example = R"("fnv1a_32")",
                  .fits = can_be_hashed,
                  .read_value = read_hash_function,
                  .is_flatbuffers = true},
    AttributeRule{.name = flexbuffer_attribute,
                  .sites = on_table_field | on_collection_field,
                  .belongs = "a vector of ubyte",
                  .fits = can_be_flexbuffer,
                  .is_flatbuffers = true},
    AttributeRule{.name = relation_attribute,
                  .sites = on_struct_field | on_collection_field,
                  .belongs = "a handle field of a struct, or the vector of a collection of handles",
                  .example = R"("despawn")",
                  .fits = can_be_relation,
                  .read_value = spell_policy},
    AttributeRule{.name = unique_attribute,
                  .sites = on_struct_field | on_table_field,
                  .belongs = "an integer, enum or handle field of a struct, or a text's string",
                  .fits = can_be_unique},
    AttributeRule{.name = index_attribute,
                  .sites = on_struct_field | on_table_field,
                  .belongs = "a number or enum field of a struct, or a text's string",
                  .fits = can_be_indexed},
    AttributeRule{.name = spatial_attribute,
                  .sites = on_struct,
                  .belongs = "a struct",
                  .example = R"("x,z")",
                  .fits = [](const AttributeHolder&) { return true; },
                  .read_value = spell_axes},
    AttributeRule{.name = min_attribute,
                  .sites = on_struct_field,
                  .belongs = "a number field of a struct",
                  .example = R"("0")",
                  .fits = can_be_bounded,
                  .read_value = spell_bound},
    AttributeRule{.name = max_attribute,
                  .sites = on_struct_field,
                  .belongs = "a number field of a struct",
                  .example = R"("100")",
                  .fits = can_be_bounded,
                  .read_value = spell_bound},
    AttributeRule{.name = sampled_attribute,
                  .sites = on_struct,
                  .belongs = "a struct",
                  .example = R"("1s")",
                  .fits = [](const AttributeHolder&) { return true; },
                  .read_value = spell_interval},
};
static_assert(attribute_table.size() <= max_attributes, "a client can list all that it knows");

}  // namespace

std::span<const AttributeRule> attribute_rules() {
    return attribute_table;
}

const AttributeRule* attribute_rule(std::string_view name) {
    const auto found = std::ranges::find(attribute_table, name, &AttributeRule::name);
    return found != attribute_table.end() ? &*found : nullptr;
}

}  // namespace ecsd
