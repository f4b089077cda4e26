#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/document_type.hpp>
#include <ecsd/recipe.hpp>

#include "base/raw_bytes.hpp"

// Short ways to write descriptions.

namespace ecsd::test::types {

using Bytes = std::vector<std::byte>;
using Kind = TableField::Kind;

template <class T>
Bytes bytes_of(const T& value) {
    Bytes bytes(sizeof value);
    store(bytes.data(), value);
    return bytes;
}

inline Bytes text_bytes(std::string_view text) {
    const auto bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
}

inline Field of_enum(std::string name, const EnumType& type) {
    return {
        std::move(name), type.underlying, 0, 0, nullptr, std::make_shared<const EnumType>(type)};
}

inline Field of_struct(std::string name, std::shared_ptr<const StructType> type,
                       std::uint32_t length = 0) {
    return {std::move(name), FieldType::structure, 0, length, std::move(type)};
}

inline Field renamed(Field field, std::string was) {
    field.was = std::move(was);
    return field;
}

inline Field with_init(Field field, Bytes init) {
    field.init = std::move(init);
    return field;
}

inline TableField holding(std::string name, Kind kind, std::uint32_t index = 0) {
    return {.field = {std::move(name)}, .kind = kind, .index = index};
}

inline TableField many(TableField field) {
    field.vector = true;
    return field;
}

/// Numbers the fields as a schema without `id` attributes does. A union's tags start at 1.
inline TableType table(std::string name, std::vector<TableField> fields, std::uint16_t id = 0) {
    for (auto& field : fields) {
        if (field.kind == Kind::table_union) {
            ++id;
        }
        field.id = id++;
    }
    return {std::move(name), std::move(fields)};
}

inline Component document(DocumentType type) {
    return {.name = type.tables.front().name,
            .kind = ComponentKind::document,
            .document = std::make_shared<const DocumentType>(type)};
}

inline Component text(std::string name, std::string field = "text") {
    return {.name = std::move(name),
            .kind = ComponentKind::text,
            .element = {std::move(field), FieldType::uint8}};
}

inline Component collection(std::string name, Field element, CollectionKind kind,
                            std::uint32_t capacity = 0) {
    return {.name = std::move(name),
            .kind = ComponentKind::collection,
            .element = std::move(element),
            .collection = kind,
            .capacity = capacity};
}

inline Component entity_template(std::string name, Recipe recipe) {
    return {.name = std::move(name),
            .kind = ComponentKind::entity_template,
            .recipe = std::make_shared<const Recipe>(std::move(recipe))};
}

/// As in sample_document.fbs, where `Link` stands for a handle.
inline DocumentType sample_document() {
    using enum FieldType;
    const EnumType mood{"sample.Mood", uint8, false, {{"Calm", 0}, {"Angry", 2}}};
    const auto mark = make_struct("sample.Mark", {{"seen", boolean}, {"owner", handle}}, 16);
    return {
        {table("sample.Quest", {holding("title", Kind::string),
                                {.field = {"reward", int32}, .default_value = bytes_of(10)},
                                {.field = {"old", int64}, .deprecated = true},
                                {.field = of_enum("mood", mood), .default_value = {std::byte{2}}},
                                {{"done", boolean}},
                                {.field = {"weight", float64}, .optional = true},
                                {of_struct("mark", mark)},
                                many(holding("steps", Kind::table, 1)),
                                many(holding("words", Kind::string)),
                                many({of_enum("moods", mood)}),
                                {.field = {"blob", uint8}, .vector = true, .alignment = 32},
                                holding("prize", Kind::table_union),
                                many(holding("prizes", Kind::table_union)),
                                holding("inner", Kind::nested_buffer)}),
         table("sample.Step", {{.field = {"text"}, .kind = Kind::string, .required = true},
                               holding("next", Kind::table, 1)})},
        {table("sample.Prize",
               {holding("Step", Kind::table, 1),
                {of_struct("Mark", mark)},
                holding("Note", Kind::string)},
               1)},
        "QUST"};
}

}  // namespace ecsd::test::types
