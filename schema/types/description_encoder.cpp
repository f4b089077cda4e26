#include <string_view>

#include <ecsd/document_type.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/recipe.hpp>

#include "types/component_index.hpp"
#include "types/description.hpp"
#include "types/description_codec.hpp"

namespace ecsd {
namespace {

class DescriptionEncoder {
public:
    explicit DescriptionEncoder(flatbuffers::FlatBufferBuilder& builder) : builder_(builder) {}

    flatbuffers::Offset<wire::Component> encode(const Component& component) {
        const auto used = used_types(component);
        const auto enums = each(used.enums);
        const auto structs = each(used.structs);
        const bool has_element =
            component.kind == ComponentKind::text || component.kind == ComponentKind::collection;
        const auto element = has_element ? encode(component.element) : Offset<wire::Field>{};
        const auto document =
            component.document ? encode(*component.document) : Offset<wire::DocumentType>{};
        const auto recipe = component.recipe ? encode(*component.recipe) : Offset<wire::Recipe>{};
        const auto name = builder_.CreateString(component.name);
        const auto short_name = unless_empty(component.short_name);
        const auto was = unless_empty(component.was);
        const auto attributes = unless_empty(component.attributes);
        const auto known = component.known_attributes.empty()
                               ? Offset<flatbuffers::Vector<Offset<flatbuffers::String>>>{}
                               : each(component.known_attributes);
        const wire::ComponentRef ref{index_of(component.id), component.revision};
        return wire::CreateComponent(
            builder_, name, static_cast<wire::ComponentKind>(component.kind), component.sparse,
            structs, enums, component.revision != 0 ? &ref : nullptr, short_name, element,
            static_cast<wire::CollectionKind>(component.collection), component.capacity, document,
            recipe, was, attributes, known);
    }

private:
    template <class T>
    using Offset = flatbuffers::Offset<T>;

    // Each part is built in a statement of its own, since the order of arguments is not fixed.

    Offset<flatbuffers::String> unless_empty(const std::string& text) {
        return text.empty() ? Offset<flatbuffers::String>{} : encode(text);
    }

    Offset<flatbuffers::Vector<std::uint8_t>> unless_empty(const std::vector<std::byte>& bytes) {
        if (bytes.empty()) {
            return {};
        }
        return builder_.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                     bytes.size());
    }

    Offset<flatbuffers::Vector<Offset<wire::Attribute>>> unless_empty(
        const Attributes& attributes) {
        if (attributes.empty()) {
            return {};
        }
        std::vector<Offset<wire::Attribute>> offsets;
        offsets.reserve(attributes.size());
        for (const auto& [name, value] : attributes) {
            const auto given = unless_empty(value);
            offsets.push_back(wire::CreateAttribute(builder_, encode(name), given));
        }
        return builder_.CreateVector(offsets);
    }

    Offset<flatbuffers::String> encode(const std::string& text) {
        return builder_.CreateString(text);
    }

    Offset<wire::EnumValue> encode(const EnumValue& value) {
        const auto was = unless_empty(value.was);
        return wire::CreateEnumValue(builder_, encode(value.name), value.value, was);
    }

    Offset<wire::EnumType> encode(const EnumType* type) {
        indexes_[type->name] = enums_++;
        const auto values = each(type->values);
        return wire::CreateEnumType(builder_, encode(type->name),
                                    static_cast<wire::FieldType>(type->underlying), type->bit_flags,
                                    values);
    }

    Offset<wire::Field> encode(const Field& field) {
        const auto was = unless_empty(field.was);
        const auto init = unless_empty(field.init);
        const auto attributes = unless_empty(field.attributes);
        return wire::CreateField(
            builder_, encode(field.name), static_cast<wire::FieldType>(field.type), field.offset,
            field.length, field.structure ? indexes_[field.structure->name] : -1,
            field.enumeration ? indexes_[field.enumeration->name] : -1, was, init, attributes);
    }

    Offset<wire::StructType> encode(const StructType* type) {
        indexes_[type->name] = structs_++;
        const auto fields = each(type->fields);
        return wire::CreateStructType(builder_, encode(type->name), type->size, type->alignment,
                                      fields);
    }

    Offset<wire::TableField> encode(const TableField& field) {
        const auto default_value = unless_empty(field.default_value);
        return wire::CreateTableField(builder_, encode(field.field),
                                      static_cast<wire::TableFieldKind>(field.kind), field.id,
                                      field.vector, field.index, default_value, field.optional,
                                      field.required, field.deprecated, field.alignment);
    }

    Offset<wire::TableType> encode(const TableType& type) {
        const auto fields = each(type.fields);
        return wire::CreateTableType(builder_, encode(type.name), fields);
    }

    Offset<wire::DocumentType> encode(const DocumentType& document) {
        const auto tables = each(document.tables);
        const auto unions = each(document.unions);
        return wire::CreateDocumentType(builder_, tables, unions,
                                        unless_empty(document.identifier));
    }

    Offset<wire::InitialValue> encode(const InitialValue& value) {
        const auto data = unless_empty(value.data);
        return wire::CreateInitialValue(builder_, unless_empty(value.field), data, value.capacity);
    }

    Offset<wire::TemplateMember> encode(const TemplateMember& member) {
        const auto values = each(member.values);
        const auto component = encode(member.component);
        return wire::CreateTemplateMember(builder_, encode(member.name), component, values);
    }

    Offset<wire::Recipe> encode(const Recipe& recipe) {
        const auto bases = each(recipe.bases);
        return wire::CreateRecipe(builder_, bases, each(recipe.members));
    }

    template <class Item>
    auto each(const std::vector<Item>& items)
        -> Offset<flatbuffers::Vector<decltype(encode(items[0]))>> {
        std::vector<decltype(encode(items[0]))> offsets;
        offsets.reserve(items.size());
        for (const auto& item : items) {
            offsets.push_back(encode(item));
        }
        return builder_.CreateVector(offsets);
    }

    flatbuffers::FlatBufferBuilder& builder_;
    FlatHashMap<std::string_view, std::int32_t> indexes_;
    std::int32_t enums_ = 0;
    std::int32_t structs_ = 0;
};

}  // namespace

flatbuffers::Offset<wire::Component> encode_description(flatbuffers::FlatBufferBuilder& builder,
                                                        const Component& component) {
    return DescriptionEncoder(builder).encode(component);
}

}  // namespace ecsd
