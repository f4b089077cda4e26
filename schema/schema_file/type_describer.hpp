#pragma once

#include <memory>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/document_type.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

#include "schema_file/parsed_schema.hpp"

namespace ecsd::cli {

bool is_handle(const fb::StructDef& type);
bool is_template(const fb::StructDef& type);

/// Turns the parser's types into descriptions. Structs come first, in the order of declaration, in
/// which each follows those that it holds. Errors have their file and line. The schema must have
/// passed `check_attributes`.
class TypeDescriber {
public:
    explicit TypeDescriber(const ParsedSchema& schema) : schema_(schema) {}

    Result<std::shared_ptr<const StructType>> describe_struct(const fb::StructDef& type);

    /// With every table and union that it reaches, in the order of their first mention.
    Result<std::shared_ptr<const DocumentType>> describe_document(const fb::StructDef& table);

private:
    /// The tables and unions that one document has reached so far.
    struct Reached {
        std::vector<const fb::StructDef*> tables;
        std::vector<const fb::EnumDef*> unions;
        FlatHashMap<const fb::Definition*, std::uint32_t> places;
    };

    Result<TableType> describe_table(const fb::StructDef& table, Reached& reached);
    Result<TableType> describe_union(const fb::EnumDef& type, Reached& reached);
    Result<TableField> describe_field(const fb::StructDef& table, const fb::FieldDef& declared,
                                      Reached& reached);

    // Each of these sets the type of a field that has its name.
    Result<void> set_type(TableField& field, const fb::Type& type, Declared what, Reached& reached);
    Result<void> set_type(Field& field, const fb::Type& type, Declared what);

    std::shared_ptr<const EnumType> describe_enum(const fb::EnumDef& declared);

    const ParsedSchema& schema_;
    FlatHashMap<const fb::StructDef*, std::shared_ptr<const StructType>> structs_;
    FlatHashMap<const fb::EnumDef*, std::shared_ptr<const EnumType>> enums_;
};

}  // namespace ecsd::cli
