#include <algorithm>

#include <ecsd/recipe.hpp>

#include "base/raw_bytes.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

class IdentityWriter {
public:
    explicit IdentityWriter(std::string& out) : out_(out) {}

    void write(const Component& component) {
        text(component.name);
        u8(component.kind);
        u8(component.sparse);
        const auto used = used_types(component);
        by_name(used.structs);
        by_name(used.enums);
        if (component.kind == ComponentKind::text || component.kind == ComponentKind::collection) {
            text(component.element.name);
        }
        if (component.kind == ComponentKind::collection) {
            text(type_name(component.element));
            u8(component.collection);
            u32(component.capacity);
        }
        if (component.document) {
            write(*component.document);
        }
        if (component.recipe) {
            write(*component.recipe);
        }
    }

private:
    template <class Type, class... Context>
    void by_name(std::vector<const Type*> types, const Context&... context) {
        std::ranges::sort(types, {}, &Type::name);
        u32(types.size());
        for (const auto* type : types) {
            text(type->name);
            write(*type, context...);
        }
    }

    void write(const StructType& type) {
        u32(type.alignment);
        u32(type.fields.size());
        for (const auto& field : type.fields) {
            text(field.name);
            text(type_name(field));
        }
    }

    void write(const EnumType& type) {
        text(schema_name(type.underlying));
        u8(type.bit_flags);
        u32(type.values.size());
        for (const auto& value : type.values) {
            text(value.name);
            number(value.value);
        }
    }

    void write(const TableType& type, const DocumentType& document) {
        u32(type.fields.size());
        for (const auto& field : type.fields) {
            text(field.field.name);
            text(type_name(document, field));
            u32(field.id);
            text(as_text(declared_default(field)));
            u8(field.optional);
            u8(field.required);
            u8(field.deprecated);
            u32(field.alignment);
        }
    }

    void write(const DocumentType& document) {
        text(document.identifier);
        for (const auto* types : {&document.tables, &document.unions}) {
            std::vector<const TableType*> pointers;
            pointers.reserve(types->size());
            for (const auto& type : *types) {
                pointers.push_back(&type);
            }
            by_name(std::move(pointers), document);
        }
    }

    void write(const Recipe& recipe) {
        u32(recipe.bases.size());
        for (const auto& base : recipe.bases) {
            text(base);
        }
        u32(recipe.members.size());
        for (const auto& member : recipe.members) {
            text(member.name);
            text(member.component);
            u32(member.values.size());
            for (const auto& value : member.values) {
                text(value.field);
                text(as_text(value.data));
                u32(value.capacity);
            }
        }
    }

    template <class Number>
    void number(Number value) {
        out_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    void u8(auto value) { number(static_cast<std::uint8_t>(value)); }
    void u32(std::size_t value) { number(static_cast<std::uint32_t>(value)); }

    void text(std::string_view value) {
        u32(value.size());
        out_ += value;
    }

    std::string& out_;
};

}  // namespace

void append_identity(std::string& out, const Component& component) {
    IdentityWriter(out).write(component);
}

}  // namespace ecsd
