#include "notation/description_json.hpp"

#include <array>
#include <vector>

#include <fmt/format.h>

#include <ecsd/recipe.hpp>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "json/attributes_json.hpp"
#include "json/json_object.hpp"
#include "json/number_text.hpp"
#include "schema_file/declaration_text.hpp"
#include "schema_file/init_json.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd::cli {
namespace {

JsonObject& add_layout(JsonObject& object, const StructType& type) {
    const auto field_json = [](const Field& field) {
        JsonObject json;
        json.text("name", field.name).text("type", type_name(field)).number("offset", field.offset);
        return add_attributes(json, field.attributes).finish();
    };
    return object.number("size", type.size)
        .number("alignment", type.alignment)
        .array("fields", type.fields, field_json);
}

std::string struct_json(const StructType* type) {
    return add_layout(JsonObject{}.text("name", type->name), *type).finish();
}

std::string enum_json(const EnumType* type) {
    JsonObject values;
    for (const auto& value : type->values) {
        std::string number;
        visit_number(type->underlying, [&]<class T>(T) {
            const auto stored = static_cast<T>(value.value);
            write_number(number, type->underlying, reinterpret_cast<const std::byte*>(&stored));
        });
        values.json(value.name, number);
    }
    return JsonObject{}
        .text("name", type->name)
        .text("type", schema_name(type->underlying))
        .boolean("bit_flags", type->bit_flags)
        .json("values", values.finish())
        .finish();
}

std::string table_field_json(const DocumentType& document, const TableField& field) {
    const bool nested = field.kind == TableField::Kind::nested_buffer;
    JsonObject object;
    object.text("name", field.field.name)
        .text("type", nested ? "[ubyte]" : type_name(document, field))
        .number("id", field.id);
    if (nested) {
        object.text("nested_flatbuffer", document.tables[field.index].name);
    }
    if (field.kind == TableField::Kind::string && !field.default_value.empty()) {
        object.text("default", as_text(field.default_value));
    } else if (field.optional) {
        object.json("default", "null");
    } else if (!declared_default(field).empty()) {
        object.json("default", json_text(field.field, field.default_value.data()));
    }
    if (field.required) {
        object.boolean("required", true);
    }
    if (field.deprecated) {
        object.boolean("deprecated", true);
    }
    if (field.alignment != 0) {
        object.number("force_align", field.alignment);
    }
    return add_attributes(object, field.field.attributes).finish();
}

void add_document(JsonObject& object, const DocumentType& document) {
    const auto field_json = [&](const TableField& field) {
        return table_field_json(document, field);
    };
    const auto table_json = [&](const TableType& type) {
        return JsonObject{}
            .text("name", type.name)
            .array("fields", type.fields, field_json)
            .finish();
    };
    object.text_if_any("file_identifier", document.identifier);
    const std::vector<TableType> held(document.tables.begin() + 1, document.tables.end());
    object.array("fields", document.tables.front().fields, field_json)
        .array("tables", held, table_json)
        .array("unions", document.unions, table_json);
}

void add_element(JsonObject& object, const Component& component) {
    if (component.kind == ComponentKind::collection) {
        object.text("collection", schema_name(component.collection));
    }
    if (component.capacity != 0) {
        object.number("capacity", component.capacity);
    }
    JsonObject field;
    field.text("name", component.element.name).text("type", element_type_text(component));
    object.json("fields",
                fmt::format("[{}]", add_attributes(field, component.element.attributes).finish()));
}

void add_recipe(JsonObject& object, const Catalog& world, const Recipe& recipe) {
    const auto member_json = [&](const TemplateMember& member) {
        JsonObject field;
        field.text("name", member.name).text("type", member.component);
        const auto init = member_init_json(world, member);
        return (init.empty() ? field : field.json("init", init)).finish();
    };
    object.array("extends", recipe.bases, json_string).array("fields", recipe.members, member_json);
}

}  // namespace

std::string description_json(const Catalog& world, const Component& component) {
    JsonObject object;
    object.text("name", component.name);
    object.text_if_any("short_name", component.short_name);
    object.text("kind", schema_name(component.kind)).boolean("sparse", component.sparse);
    add_attributes(object, component.attributes);
    auto used = used_types(component);
    if (component.layout) {
        used.structs.pop_back();
        add_layout(object, *component.layout);
    } else if (component.document) {
        add_document(object, *component.document);
    } else if (component.recipe) {
        add_recipe(object, world, *component.recipe);
    } else if (component.kind != ComponentKind::tag) {
        add_element(object, component);
    }
    if (component.layout || component.document || component.kind == ComponentKind::collection) {
        object.array("structs", used.structs, struct_json).array("enums", used.enums, enum_json);
    }
    return object.finish();
}

}  // namespace ecsd::cli
