#include "types/table_field.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "types/attribute_table.hpp"
#include "types/field.hpp"

namespace ecsd {

std::string type_name(const DocumentType& document, const TableField& field) {
    std::string name;
    switch (field.kind) {
        case TableField::Kind::value:
            name = type_name(field.field);
            break;
        case TableField::Kind::string:
            name = "string";
            break;
        case TableField::Kind::table:
            name = document.tables[field.index].name;
            break;
        case TableField::Kind::table_union:
            name = document.unions[field.index].name;
            break;
        case TableField::Kind::nested_buffer:
            return fmt::format(R"([ubyte] (nested_flatbuffer: "{}"))",
                               document.tables[field.index].name);
    }
    return field.vector ? fmt::format("[{}]", name) : name;
}

std::span<const std::byte> declared_default(const TableField& field) {
    if (is_scalar(field) && all_zeros(field.default_value)) {
        return {};
    }
    return field.default_value;
}

bool holds_default(const TableField& field, std::span<const std::byte> value) {
    const auto declared = declared_default(field);
    if (!is_scalar(field)) {
        return !declared.empty() && !field.required && std::ranges::equal(declared, value);
    }
    if (field.optional) {
        return false;
    }
    if (declared.empty() || field.field.type == FieldType::boolean) {
        return declared.empty() == all_zeros(value);
    }
    return std::ranges::equal(declared, value);
}

std::string default_text(const TableField& field) {
    const auto bytes = declared_default(field);
    if (bytes.empty()) {
        return field.optional ? "null" : "";
    }
    return is_scalar(field) ? scalar_text(field.field, bytes.data()) : in_quotes(as_text(bytes));
}

std::size_t alignment_of(const DocumentType& document) {
    std::uint32_t alignment = 4;
    for (const auto* types : {&document.tables, &document.unions}) {
        for (const auto& type : *types) {
            for (const auto& field : type.fields) {
                alignment = std::max(alignment, field.alignment);
                if (field.kind == TableField::Kind::value) {
                    alignment = std::max(alignment, field.field.alignment());
                }
            }
        }
    }
    return alignment;
}

std::shared_ptr<const DocumentType> as_document(const Component& component) {
    if (component.document) {
        return component.document;
    }
    TableType table{component.name};
    if (component.kind == ComponentKind::text) {
        table.fields.push_back({.field = component.element,
                                .kind = TableField::Kind::string,
                                .required = component.element.attributes.contains(key_attribute)});
    } else if (component.kind == ComponentKind::collection) {
        table.fields.push_back({.field = component.element, .vector = true});
    }
    return std::make_shared<const DocumentType>(DocumentType{{std::move(table)}});
}

}  // namespace ecsd
