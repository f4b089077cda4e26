#include "schema_file/type_describer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "json/number_text.hpp"
#include "schema_file/attribute_check.hpp"
#include "schema_file/init_json.hpp"
#include "schema_file/member_renames.hpp"
#include "types/attribute_table.hpp"
#include "types/field.hpp"
#include "types/table_field.hpp"

namespace ecsd::cli {
namespace {

FieldType scalar_type(fb::BaseType type) {
    static_assert(fb::BASE_TYPE_DOUBLE - fb::BASE_TYPE_BOOL == static_cast<int>(FieldType::float64),
                  "both enums list the scalars in the same order");
    invariant(type >= fb::BASE_TYPE_BOOL && type <= fb::BASE_TYPE_DOUBLE, "the type is a scalar");
    return static_cast<FieldType>(type - fb::BASE_TYPE_BOOL);
}

Field named_field(const fb::FieldDef& declared) {
    return {.name = declared.name, .was = std::string(attribute(declared, "was").value_or(""))};
}

/// The parser has checked the text, and turned an enum's name into its number.
std::vector<std::byte> number_default(FieldType type, const std::string& text) {
    return visit_number(type, [&]<class T>(T number) {
        fb::StringToNumber(text.c_str(), &number);
        number = type == FieldType::boolean ? static_cast<T>(number != 0) : number;
        std::vector<std::byte> bytes(sizeof number);
        store(bytes.data(), std::isnan(number) ? std::numeric_limits<T>::quiet_NaN() : number);
        const bool zero = std::ranges::count(bytes, std::byte{}) == sizeof number;
        return zero ? std::vector<std::byte>{} : bytes;
    });
}

template <class Type>
std::uint32_t place_among(std::vector<const Type*>& types, const Type* type,
                          FlatHashMap<const fb::Definition*, std::uint32_t>& places) {
    if (!places.contains(type)) {
        places[type] = static_cast<std::uint32_t>(types.size());
        types.push_back(type);
    }
    return places[type];
}

}  // namespace

bool is_handle(const fb::StructDef& type) {
    return full_name(type) == schema_name(FieldType::handle);
}

bool is_template(const fb::StructDef& type) {
    return !type.fixed && attribute(type, "template");
}

Result<std::shared_ptr<const StructType>> TypeDescriber::describe_struct(
    const fb::StructDef& type) {
    std::vector<Field> fields;
    for (const auto* declared : type.fields.vec) {
        const auto& held = declared->value.type;
        auto& field = fields.emplace_back(named_field(*declared));
        field.length = fb::IsArray(held) ? held.fixed_length : 0U;
        ECSD_TRY(set_type(field, fb::IsArray(held) ? held.VectorType() : held, {type, declared}));
        auto attributes = read_attributes(schema_, {type, declared}, AttributeHolder::of(field));
        ECSD_TRY(attributes);
        field.attributes = *std::move(attributes);
    }
    StructType layout =
        *make_struct(full_name(type), std::move(fields), static_cast<std::uint32_t>(type.minalign));
    for (std::size_t i = 0; i < layout.fields.size(); ++i) {
        if (const auto init = attribute(*type.fields.vec[i], "init")) {
            auto bytes = read_field_init(layout.name, layout.fields[i], *init);
            if (!bytes) {
                return schema_.refuse({type, type.fields.vec[i]}, "in (init): {}",
                                      bytes.error().message);
            }
            layout.fields[i].init = *std::move(bytes);
        }
    }
    return structs_[&type] = std::make_shared<const StructType>(std::move(layout));
}

Result<std::shared_ptr<const DocumentType>> TypeDescriber::describe_document(
    const fb::StructDef& table) {
    DocumentType document{.identifier = schema_.identifier_of(table)};
    Reached reached;
    place_among(reached.tables, &table, reached.places);
    while (document.tables.size() < reached.tables.size() ||
           document.unions.size() < reached.unions.size()) {
        const bool tables_left = document.tables.size() < reached.tables.size();
        auto next = tables_left ? describe_table(*reached.tables[document.tables.size()], reached)
                                : describe_union(*reached.unions[document.unions.size()], reached);
        ECSD_TRY(next);
        (tables_left ? document.tables : document.unions).push_back(*std::move(next));
    }
    return std::make_shared<const DocumentType>(std::move(document));
}

Result<TableType> TypeDescriber::describe_table(const fb::StructDef& table, Reached& reached) {
    // The parser has put the fields in the order of their ids, with a field for each union's tag.
    TableType type{full_name(table)};
    for (const auto* declared : table.fields.vec) {
        const auto& held = declared->value.type;
        if (held.base_type != fb::BASE_TYPE_UTYPE && held.element != fb::BASE_TYPE_UTYPE) {
            auto field = describe_field(table, *declared, reached);
            ECSD_TRY(field);
            if (const auto init = attribute(*declared, "init")) {
                auto bytes = read_field_init(type.name, *field, *init);
                if (!bytes) {
                    return schema_.refuse({table, declared}, "in (init): {}",
                                          bytes.error().message);
                }
                field->field.init = *std::move(bytes);
            }
            type.fields.push_back(*std::move(field));
        }
    }
    return type;
}

Result<TableType> TypeDescriber::describe_union(const fb::EnumDef& type, Reached& reached) {
    TableType members{full_name(type)};
    auto old_names = old_member_names(schema_, type).value();
    for (const auto* value : type.Vals()) {
        if (value->union_type.base_type != fb::BASE_TYPE_NONE) {
            auto& member = members.fields.emplace_back(
                TableField{.field = {.name = value->name, .was = old_names[value->name]},
                           .id = static_cast<std::uint16_t>(value->GetAsUInt64())});
            ECSD_TRY(set_type(member, value->union_type, {type}, reached));
        }
    }
    return members;
}

Result<TableField> TypeDescriber::describe_field(const fb::StructDef& table,
                                                 const fb::FieldDef& declared, Reached& reached) {
    const Declared what{table, &declared};
    const auto& type = declared.value.type;
    TableField field{.field = named_field(declared),
                     .id = static_cast<std::uint16_t>(declared.value.offset / 2 - 2),
                     .vector = fb::IsVector(type) && declared.nested_flatbuffer == nullptr,
                     .optional = declared.IsScalarOptional(),
                     .required = declared.IsRequired(),
                     .deprecated = declared.deprecated};
    if (declared.nested_flatbuffer != nullptr) {
        ECSD_TRY(set_type(field, fb::Type(fb::BASE_TYPE_STRUCT, declared.nested_flatbuffer), what,
                          reached));
        if (field.kind != TableField::Kind::table) {
            return schema_.refuse(what, "(nested_flatbuffer) must name a table");
        }
        field.kind = TableField::Kind::nested_buffer;
    } else {
        ECSD_TRY(set_type(field, field.vector ? type.VectorType() : type, what, reached));
    }
    auto attributes = read_attributes(schema_, what, AttributeHolder::of(field));
    ECSD_TRY(attributes);
    field.field.attributes = *std::move(attributes);
    if (const auto align = attribute(declared, "force_align"); align && fb::IsVector(type)) {
        auto* bytes = reinterpret_cast<std::byte*>(&field.alignment);
        if (read_number(FieldType::uint32, *align, bytes) != NumberFault::none) {
            return schema_.refuse(what, "(force_align) takes a number, not {}", in_quotes(*align));
        }
    }
    if (is_scalar(field) && !field.optional) {
        field.default_value = number_default(field.field.type, declared.value.constant);
    } else if (fb::IsString(type)) {
        const auto text = schema_.string_default(table, declared);
        ECSD_TRY(text);
        const auto bytes = std::as_bytes(std::span(*text));
        field.default_value.assign(bytes.begin(), bytes.end());
    }
    return field;
}

Result<void> TypeDescriber::set_type(TableField& field, const fb::Type& type, Declared what,
                                     Reached& reached) {
    if (fb::IsString(type)) {
        field.kind = TableField::Kind::string;
    } else if (type.base_type == fb::BASE_TYPE_UNION) {
        field.kind = TableField::Kind::table_union;
        field.index = place_among<fb::EnumDef>(reached.unions, type.enum_def, reached.places);
    } else if (type.base_type != fb::BASE_TYPE_STRUCT || type.struct_def->fixed) {
        return set_type(field.field, type, what);
    } else if (is_template(*type.struct_def)) {
        return schema_.refuse(what, "{} is a template, which no component can hold",
                              full_name(*type.struct_def));
    } else {
        field.kind = TableField::Kind::table;
        field.index = place_among<fb::StructDef>(reached.tables, type.struct_def, reached.places);
    }
    return {};
}

Result<void> TypeDescriber::set_type(Field& field, const fb::Type& type, Declared what) {
    if (fb::IsScalar(type.base_type) && !fb::IsUnion(type)) {
        field.type = scalar_type(type.base_type);
        field.enumeration = type.enum_def != nullptr ? describe_enum(*type.enum_def) : nullptr;
    } else if (type.base_type == fb::BASE_TYPE_STRUCT && is_handle(*type.struct_def)) {
        field.type = FieldType::handle;
    } else if (const auto* known = structs_.find(type.struct_def)) {
        field.type = FieldType::structure;
        field.structure = *known;
    } else {
        return schema_.refuse(what, "it must hold scalars, enums or structs declared further up");
    }
    return {};
}

std::shared_ptr<const EnumType> TypeDescriber::describe_enum(const fb::EnumDef& declared) {
    auto& known = enums_[&declared];
    if (!known) {
        EnumType type{.name = full_name(declared),
                      .underlying = scalar_type(declared.underlying_type.base_type),
                      .bit_flags = attribute(declared, "bit_flags").has_value()};
        auto old_names = old_member_names(schema_, declared).value();
        for (const auto* value : declared.Vals()) {
            type.values.push_back({value->name, value->GetAsInt64(), old_names[value->name]});
        }
        known = std::make_shared<const EnumType>(std::move(type));
    }
    return known;
}

}  // namespace ecsd::cli
