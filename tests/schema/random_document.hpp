#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <flatbuffers/flatbuffers.h>

#include "schema/json/random_description.hpp"
#include "schema/sample_types.hpp"
#include "types/table_field.hpp"

namespace ecsd::test::types {

/// A type whose tables hold every kind of field, and one another.
inline DocumentType random_document_type(Random& random) {
    RandomDescriptions descriptions(random);
    const auto any_struct = [&] {
        auto component = descriptions.component();
        while (!component.layout || component.size() > 64) {
            component = descriptions.component();
        }
        return component.layout;
    };
    const auto tables = 1 + random.below(3U);
    DocumentType type{.identifier = random.one_in(2) ? "ABCD" : ""};
    type.unions.push_back(table("U",
                                {holding("T", Kind::table, random.below(tables)),
                                 {of_struct("S", any_struct())},
                                 holding("Text", Kind::string)},
                                1));
    while (type.tables.size() < tables) {
        std::vector<TableField> fields(random.below(9U));
        for (auto& field : fields) {
            field.kind = random.one_in(2) ? Kind::value : static_cast<Kind>(random.below(5));
            field.vector = field.kind != Kind::nested_buffer && random.one_in(3);
            field.index = field.kind == Kind::table_union ? 0 : random.below(tables);
            field.deprecated = random.one_in(10);
            field.alignment = field.vector && random.one_in(3) ? 1U << random.below(6U) : 0;
            if (field.kind == Kind::value) {
                const auto source = any_struct();
                field.field = random.one_in(4) ? of_struct("", source) : source->fields.front();
                field.field.length = 0;
            }
            field.field.name = "f" + std::to_string(&field - fields.data());
            field.optional = is_scalar(field) && random.one_in(4);
            if (is_scalar(field) && !field.optional && random.one_in(2)) {
                field.default_value.resize(field.field.size());
                descriptions.fill(field.field, field.default_value.data());
            }
        }
        type.tables.push_back(table("T" + std::to_string(type.tables.size()), fields));
    }
    return type;
}

/// Builds documents with the FlatBuffers library. One seed picks what they say, and another how
/// they say it: the order of fields, and whether defaults and deprecated fields are written.
class RandomDocuments {
public:
    RandomDocuments(const DocumentType& type, std::uint64_t content_seed, std::uint64_t style_seed)
        : type_(type), content_(content_seed), style_(style_seed) {}

    Bytes buffer(std::uint32_t index = 0, int depth = 0) {
        Builder builder;
        builder.DedupVtables(style_.one_in(2));
        const bool named = depth == 0 && !type_.identifier.empty() && style_.one_in(2);
        builder.Finish(table_of(builder, index, depth), named ? type_.identifier.c_str() : nullptr);
        const auto bytes = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
        return {bytes.begin(), bytes.end()};
    }

private:
    using Builder = flatbuffers::FlatBufferBuilder;
    using Offset = flatbuffers::Offset<void>;

    struct Cell {
        int id;
        Offset offset{};
        Bytes bytes{};
        std::size_t alignment = 1;
    };

    static Offset push(Builder& builder, const Bytes& bytes, std::size_t alignment) {
        builder.PreAlign(bytes.size(), alignment);
        if (!bytes.empty()) {
            builder.PushBytes(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
        }
        return {builder.GetSize()};
    }

    static Offset push_vector(Builder& builder, const Bytes& bytes, std::uint32_t count) {
        push(builder, bytes, 4);
        return {builder.PushElement(count)};
    }

    Bytes values(const Field& field, std::size_t count) {
        Bytes bytes(count * field.size());
        for (std::size_t i = 0; i < count; ++i) {
            RandomDescriptions(content_).fill(field, &bytes[i * field.size()]);
        }
        return bytes;
    }

    Offset object(Builder& builder, const TableField& field, int depth) {
        switch (field.kind) {
            case Kind::value:
                return push(builder, values(field.field, 1), field.field.alignment());
            case Kind::string:
                return builder.CreateString(std::string(content_.below(7U), 'x')).Union();
            case Kind::nested_buffer: {
                const auto bytes = buffer(field.index, depth + 1);
                return push_vector(builder, bytes, static_cast<std::uint32_t>(bytes.size()));
            }
            default:
                return table_of(builder, field.index, depth + 1);
        }
    }

    void add_objects(Builder& builder, const TableField& field, int depth,
                     std::vector<Cell>& cells) {
        const auto count = field.vector ? content_.below(4U) : 1;
        Bytes tags;
        std::vector<Offset> offsets;
        for (std::uint32_t i = 0; i < count; ++i) {
            const bool is_union = field.kind == Kind::table_union;
            const auto& held = is_union ? content_.pick(type_.unions[0].fields) : field;
            const bool none = is_union && content_.one_in(5);
            tags.push_back(static_cast<std::byte>(none ? 0 : held.id));
            offsets.push_back(none ? builder.CreateString("ignored").Union()
                                   : object(builder, held, depth));
        }
        cells.push_back(
            {field.id, field.vector ? builder.CreateVector(offsets).Union() : offsets[0]});
        if (field.kind == Kind::table_union) {
            cells.push_back(field.vector ? Cell{field.id - 1, push_vector(builder, tags, count)}
                                         : Cell{field.id - 1, {}, tags});
        }
    }

    Offset table_of(Builder& builder, std::uint32_t index, int depth) {
        std::vector<Cell> cells;
        for (const auto& field : type_.tables[index].fields) {
            if (field.deprecated || content_.below(4) <= depth) {
                if (style_.one_in(2) &&
                    (field.deprecated || (is_scalar(field) && !field.optional))) {
                    auto bytes = field.default_value;
                    bytes.resize(field.field.size());
                    cells.push_back({field.id, {}, bytes, field.field.alignment()});
                }
            } else if (field.kind != Kind::value) {
                add_objects(builder, field, depth, cells);
            } else if (field.vector) {
                const auto count = content_.below(4U);
                cells.push_back(
                    {field.id, push_vector(builder, values(field.field, count), count)});
            } else {
                cells.push_back({field.id, {}, values(field.field, 1), field.field.alignment()});
            }
        }
        const auto start = builder.StartTable();
        for (; !cells.empty(); cells.pop_back()) {
            std::swap(cells.back(), cells[style_.below(cells.size())]);
            const Cell& cell = cells.back();
            const auto slot = static_cast<flatbuffers::voffset_t>(4 + 2 * cell.id);
            if (cell.bytes.empty()) {
                builder.AddOffset(slot, cell.offset);
            } else {
                builder.AddStructOffset(slot, push(builder, cell.bytes, cell.alignment).o);
            }
        }
        return {builder.EndTable(start)};
    }

    const DocumentType& type_;
    Random content_;
    Random style_;
};

}  // namespace ecsd::test::types
