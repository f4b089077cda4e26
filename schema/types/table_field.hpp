#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include <ecsd/document_type.hpp>

#include "types/field.hpp"

namespace ecsd {

/// The field's type as a schema writes it: `int`, `[string]`, `game.Step`. A nested buffer is
/// `[ubyte] (nested_flatbuffer: "game.Step")`.
std::string type_name(const DocumentType& document, const TableField& field);

/// Whether it is one number, boolean or enum, which reads as its default when it is absent.
inline bool is_scalar(const TableField& field) {
    return field.kind == TableField::Kind::value && !field.vector && is_primitive(field.field.type);
}

/// Whether its `index` names a table or a union.
inline bool holds_tables(const TableField& field) {
    return field.kind == TableField::Kind::table || field.kind == TableField::Kind::table_union ||
           field.kind == TableField::Kind::nested_buffer;
}

/// `default_value`, or nothing if that is a zero written out.
std::span<const std::byte> declared_default(const TableField& field);

/// Whether a reader could not tell this value of the field from none at all.
bool holds_default(const TableField& field, std::span<const std::byte> value);

/// The default as a schema writes it: `10`, `null`, `"none"`. Empty if there is none, or it is 0.
std::string default_text(const TableField& field);

/// At least 4: the most that anything in such a document must be aligned to.
std::size_t alignment_of(const DocumentType& document);

/// A tag, text or collection as the table that declares it. A document's type is its own.
std::shared_ptr<const DocumentType> as_document(const Component& component);

}  // namespace ecsd
