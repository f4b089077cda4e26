#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>

namespace ecsd {

struct TableType;

/// A view of a struct, enum, table or union in a description. In a world, each name means one.
struct NamedType {
    enum class Kind : std::uint8_t { structure, enumeration, table, table_union };

    Kind kind = Kind::structure;
    std::string_view name;
    const StructType* structure = nullptr;
    const EnumType* enumeration = nullptr;
    /// For a table or union, with the document that its fields refer into.
    const TableType* table = nullptr;
    const DocumentType* document = nullptr;
};

/// Enums, then structs as `used_types` orders them, then tables, then unions.
std::vector<NamedType> named_types(const Component& component);

/// The first way in which `changed` differs, as a phrase. Types that they hold are compared by
/// name only.
std::optional<std::string> difference(const NamedType& original, const NamedType& changed);

/// Whether a tag, text or collection and a document's table could come from one declaration.
bool declared_alike(const Component& component, const NamedType& type);

/// `a struct`, `an enum`, `a tag`, `text`, `a collection`.
std::string_view kind_phrase(NamedType::Kind kind);
std::string_view kind_phrase(ComponentKind kind);

/// `tag`, `value`, `text`, `collection`, `document` or `template`.
std::string_view schema_name(ComponentKind kind);
/// As the `collection` attribute spells it.
std::string_view schema_name(CollectionKind kind);

}  // namespace ecsd
