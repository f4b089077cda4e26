#include "description_codec.hpp"

#include <algorithm>
#include <string_view>

#include <ecsd/flat_hash_map.hpp>

#include "description.hpp"
#include "failure.hpp"
#include "protocol_limits.hpp"
#include "text.hpp"
#include "wire_view.hpp"

namespace ecsd {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;
using TypeIndexes = FlatHashMap<std::string_view, std::int32_t>;

Offset<wire::EnumType> encode(FlatBufferBuilder& builder, const EnumType& type) {
    std::vector<Offset<wire::EnumValue>> values;
    values.reserve(type.values.size());
    for (const auto& value : type.values) {
        values.push_back(wire::CreateEnumValueDirect(builder, value.name.c_str(), value.value));
    }
    return wire::CreateEnumTypeDirect(builder, type.name.c_str(),
                                      static_cast<wire::FieldType>(type.underlying), type.bit_flags,
                                      &values);
}

Offset<wire::StructType> encode(FlatBufferBuilder& builder, const StructType& type,
                                TypeIndexes& indexes) {
    std::vector<Offset<wire::Field>> fields;
    fields.reserve(type.fields.size());
    for (const auto& field : type.fields) {
        fields.push_back(wire::CreateFieldDirect(
            builder, field.name.c_str(), static_cast<wire::FieldType>(field.type), field.offset,
            field.length, field.structure ? indexes[field.structure->name] : -1,
            field.enumeration ? indexes[field.enumeration->name] : -1));
    }
    return wire::CreateStructTypeDirect(builder, type.name.c_str(), type.size, type.alignment,
                                        &fields);
}

/// One byte over the limit is enough for the check to refuse it, and bounds what is copied.
std::string identifier(const flatbuffers::String* name) {
    return std::string(view(name).substr(0, max_identifier_bytes + 1));
}

/// Decodes one component's types. Its limits hold before anything is built: shared offsets let
/// a small table describe a great deal, and a long chain of structs would overflow the stack.
class TypeDecoder {
public:
    Result<std::shared_ptr<const StructType>> decode(const wire::Component& table) {
        for (const auto* type : elements(table.enums())) {
            ECSD_TRY(add(*type));
        }
        for (const auto* type : elements(table.structs())) {
            ECSD_TRY(add(*type));
        }
        return structs_.empty() ? nullptr : structs_.back();
    }

private:
    Result<void> count_members(std::size_t count) {
        members_ += std::max<std::size_t>(count, 1);
        if (members_ > max_description_members) {
            return failure(ErrorCode::limit_exceeded,
                           "a component has more than {} fields and enum values",
                           max_description_members);
        }
        return {};
    }

    Result<void> add(const wire::EnumType& table) {
        ECSD_TRY(count_members(elements(table.values()).size()));
        EnumType type{identifier(table.name()), static_cast<FieldType>(table.underlying()),
                      table.bit_flags()};
        for (const auto* value : elements(table.values())) {
            type.values.push_back({identifier(value->name()), value->value()});
        }
        enums_.push_back(std::make_shared<const EnumType>(std::move(type)));
        return {};
    }

    Result<void> add(const wire::StructType& table) {
        ECSD_TRY(count_members(elements(table.fields()).size()));
        StructType type{identifier(table.name()), table.size(), table.alignment()};
        std::size_t height = 1;
        for (const auto* from : elements(table.fields())) {
            Field field{identifier(from->name()), static_cast<FieldType>(from->type()),
                        from->offset(), from->length()};
            if (from->struct_index() >= std::ssize(structs_) ||
                from->enum_index() >= std::ssize(enums_)) {
                return failure(ErrorCode::invalid_argument,
                               "field {} of {} refers to a type that does not come before it",
                               in_quotes(field.name), in_quotes(type.name));
            }
            if (from->struct_index() >= 0) {
                field.structure = structs_[from->struct_index()];
                height = std::max(height, heights_[from->struct_index()] + 1);
            }
            if (from->enum_index() >= 0) {
                field.enumeration = enums_[from->enum_index()];
            }
            type.fields.push_back(std::move(field));
        }
        if (height > max_struct_depth) {
            return failure(ErrorCode::limit_exceeded, "structs nest more than {} deep in {}",
                           max_struct_depth, in_quotes(type.name));
        }
        heights_.push_back(height);
        structs_.push_back(std::make_shared<const StructType>(std::move(type)));
        return {};
    }

    std::vector<std::shared_ptr<const EnumType>> enums_;
    std::vector<std::shared_ptr<const StructType>> structs_;
    std::vector<std::size_t> heights_;
    std::size_t members_ = 0;
};

}  // namespace

Offset<wire::Component> encode_description(FlatBufferBuilder& builder, const Component& component) {
    const auto used = used_types(component);
    TypeIndexes indexes;
    std::vector<Offset<wire::EnumType>> enums;
    for (const auto* type : used.enums) {
        indexes[type->name] = static_cast<std::int32_t>(enums.size());
        enums.push_back(encode(builder, *type));
    }
    std::vector<Offset<wire::StructType>> structs;
    for (const auto* type : used.structs) {
        indexes[type->name] = static_cast<std::int32_t>(structs.size());
        structs.push_back(encode(builder, *type, indexes));
    }
    const wire::ComponentRef ref{static_cast<std::uint32_t>(component.id), component.revision};
    return wire::CreateComponentDirect(
        builder, component.name.c_str(), static_cast<wire::ComponentKind>(component.kind),
        component.sparse, &structs, &enums, component.revision != 0 ? &ref : nullptr,
        component.short_name.empty() ? nullptr : component.short_name.c_str());
}

Result<Component> decode_description(const wire::Component& table) {
    auto layout = TypeDecoder{}.decode(table);
    ECSD_TRY(layout);
    Component component{.name = identifier(table.name()),
                        .kind = static_cast<ComponentKind>(table.kind()),
                        .sparse = table.sparse(),
                        .layout = std::move(*layout),
                        .short_name = identifier(table.short_name())};
    if (const auto* ref = table.ref()) {
        component.id = ComponentId{ref->id()};
        component.revision = ref->revision();
    }
    ECSD_TRY(check_description(component));
    return component;
}

}  // namespace ecsd
