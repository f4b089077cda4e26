#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/document_type.hpp>

#include "types/catalog.hpp"

// Pieces of a schema, as a person would write them.

namespace ecsd::cli {

/// Those of a component's declaration: `sparse`, `collection: "list"`.
std::vector<std::string> component_attributes(const Component& component);

/// All that follows the name of a struct's field: `uint (key)`.
std::string struct_field_text(const Field& field);

/// The type of the one field of text or a collection: `string`, `[uint]`.
std::string element_type_text(const Component& component);
/// The same, with the field's attributes.
std::string element_field_text(const Component& component);

/// All that follows a field's name: `int = 10`, `[string] (required)`.
std::string table_field_text(const DocumentType& document, const TableField& field);

// The lines between the braces.
std::string enum_body(const EnumType& type);
std::string union_body(const DocumentType& document, const TableType& type);
std::string table_body(const DocumentType& document, const TableType& type);
/// For a tag, text, a collection or a template.
std::string component_body(const Catalog& world, const Component& component);
std::string struct_body(const StructType& type);

}  // namespace ecsd::cli
