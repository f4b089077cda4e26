#include "schema_file/declaration_text.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/recipe.hpp>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "json/value_writer.hpp"
#include "schema_file/init_json.hpp"
#include "types/attributes.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd::cli {
namespace {

std::string enum_value_text(const EnumType& type, std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    if (type.bit_flags) {
        return fmt::to_string(std::countr_zero(bits));
    }
    return type.underlying == FieldType::uint64 ? fmt::to_string(bits) : fmt::to_string(value);
}

/// Unlike `default_text`, it never cuts a string short.
std::string whole_default(const TableField& field) {
    if (field.kind == TableField::Kind::string && !field.default_value.empty()) {
        return json_string(as_text(field.default_value));
    }
    return default_text(field);
}

}  // namespace

std::vector<std::string> component_attributes(const Component& component) {
    std::vector<std::string> attributes;
    if (component.sparse) {
        attributes.emplace_back("sparse");
    }
    if (component.kind == ComponentKind::collection) {
        attributes.push_back(fmt::format(R"(collection: "{}")", schema_name(component.collection)));
    }
    if (component.capacity != 0) {
        attributes.push_back(fmt::format("capacity: {}", component.capacity));
    }
    if (component.recipe) {
        attributes.emplace_back("template");
    }
    if (component.recipe && !component.recipe->bases.empty()) {
        attributes.push_back(
            fmt::format(R"(extends: "{}")", fmt::join(component.recipe->bases, ", ")));
    }
    std::ranges::move(attribute_texts(component.attributes), std::back_inserter(attributes));
    return attributes;
}

std::string element_type_text(const Component& component) {
    return component.kind == ComponentKind::text
               ? "string"
               : fmt::format("[{}]", type_name(component.element));
}

std::string element_field_text(const Component& component) {
    return element_type_text(component) + attribute_list(component.element.attributes);
}

std::string struct_field_text(const Field& field) {
    return type_name(field) + attribute_list(field.attributes);
}

std::string table_field_text(const DocumentType& document, const TableField& field) {
    auto attributes = attribute_texts(field.field.attributes);
    const bool nested = field.kind == TableField::Kind::nested_buffer;
    if (nested) {
        attributes.push_back(
            fmt::format(R"(nested_flatbuffer: "{}")", document.tables[field.index].name));
    }
    if (field.required) {
        attributes.emplace_back("required");
    }
    if (field.deprecated) {
        attributes.emplace_back("deprecated");
    }
    if (field.alignment != 0) {
        attributes.push_back(fmt::format("force_align: {}", field.alignment));
    }
    const auto value = whole_default(field);
    return fmt::format("{}{}{}{}", nested ? "[ubyte]" : type_name(document, field),
                       value.empty() ? "" : " = ", value, attribute_list(attributes));
}

std::string enum_body(const EnumType& type) {
    std::string body;
    for (const auto& value : type.values) {
        body += fmt::format("  {} = {},\n", value.name, enum_value_text(type, value.value));
    }
    return body;
}

std::string union_body(const DocumentType& document, const TableType& type) {
    std::string body;
    for (const auto& member : type.fields) {
        body += fmt::format("  {}: {} = {},\n", member.field.name, type_name(document, member),
                            member.id);
    }
    return body;
}

std::string table_body(const DocumentType& document, const TableType& type) {
    std::string body;
    std::size_t next_id = 0;
    for (const auto& field : type.fields) {
        // A schema's ids have no gaps.
        next_id += field.kind == TableField::Kind::table_union ? 1 : 0;
        for (; next_id < field.id; ++next_id) {
            body += fmt::format("  unused_{}: ubyte (deprecated);\n", next_id);
        }
        ++next_id;
        body += fmt::format("  {}: {};\n", field.field.name, table_field_text(document, field));
    }
    return body;
}

std::string struct_body(const StructType& type) {
    std::string body;
    for (const auto& field : type.fields) {
        body += fmt::format("  {}: {};\n", field.name, struct_field_text(field));
    }
    return body;
}

std::string component_body(const Catalog& world, const Component& component) {
    if (!component.element.name.empty()) {
        return fmt::format("  {}: {};\n", component.element.name, element_field_text(component));
    }
    std::string body;
    if (component.recipe) {
        for (const auto& member : component.recipe->members) {
            const auto init = member_init_json(world, member);
            body += fmt::format("  {}: {}{};\n", member.name, member.component,
                                init.empty() ? "" : fmt::format(" (init: {})", json_string(init)));
        }
    }
    return body;
}

}  // namespace ecsd::cli
