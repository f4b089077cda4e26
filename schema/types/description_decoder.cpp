#include <algorithm>

#include <ecsd/recipe.hpp>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/attribute_table.hpp"
#include "types/description.hpp"
#include "types/description_codec.hpp"
#include "types/type_checker.hpp"
#include "wire/wire_view.hpp"

namespace ecsd {
namespace {

/// One byte over the limit is enough for the check to refuse it, and bounds what is copied.
std::string identifier(const flatbuffers::String* name) {
    return std::string(view(name).substr(0, max_identifier_bytes + 1));
}

/// Decodes one component. Its limits hold before anything is built: shared offsets let a small
/// table describe a great deal, and a long chain of structs would overflow the stack.
class DescriptionDecoder {
public:
    explicit DescriptionDecoder(UnknownAttributes unknown) : unknown_(unknown) {}

    Result<void> decode(const wire::Component& table, Component& component) {
        ECSD_TRY(decode_attributes(table, component.attributes));
        if (elements(table.known_attributes()).size() > max_attributes) {
            return too_many_attributes(component.name);
        }
        for (const auto* name : elements(table.known_attributes())) {
            component.known_attributes.push_back(identifier(name));
        }
        for (const auto* type : elements(table.enums())) {
            ECSD_TRY(add(*type));
        }
        for (const auto* type : elements(table.structs())) {
            ECSD_TRY(add(*type));
        }
        // The check refuses a struct on a kind that has no use for one.
        if (!structs_.empty() && component.kind != ComponentKind::collection &&
            component.kind != ComponentKind::document) {
            component.layout = structs_.back();
        }
        ECSD_TRY(decode(table.element(), component.name, component.element));
        if (const auto* from = table.document()) {
            DocumentType document{.identifier = identifier(from->identifier())};
            for (const auto* type : elements(from->tables())) {
                ECSD_TRY(decode(*type, document.tables.emplace_back()));
            }
            for (const auto* type : elements(from->unions())) {
                ECSD_TRY(decode(*type, document.unions.emplace_back()));
            }
            component.document = std::make_shared<const DocumentType>(std::move(document));
        }
        if (const auto* from = table.recipe()) {
            Recipe recipe;
            ECSD_TRY(decode(*from, recipe));
            component.recipe = std::make_shared<const Recipe>(std::move(recipe));
        }
        return {};
    }

private:
    /// A type with no members counts as one.
    Result<void> count_type(std::size_t members) {
        return budget_.add_members(std::max<std::size_t>(members, 1));
    }

    Result<void> decode(const flatbuffers::Vector<std::uint8_t>* from,
                        std::vector<std::byte>& bytes) {
        const auto data = view(from);
        ECSD_TRY(budget_.add_bytes(data.size()));
        bytes.assign(data.begin(), data.end());
        return {};
    }

    static Error too_many_attributes(std::string_view holder) {
        return failure(ErrorCode::limit_exceeded, "{} lists more than {} attributes",
                       in_quotes(holder), max_attributes);
    }

    /// For a field or a component.
    Result<void> decode_attributes(const auto& holder, Attributes& attributes) const {
        if (elements(holder.attributes()).size() > max_attributes) {
            return too_many_attributes(view(holder.name()));
        }
        for (const auto* from : elements(holder.attributes())) {
            const auto name = identifier(from->name());
            if (unknown_ == UnknownAttributes::refused && attribute_rule(name) == nullptr) {
                return failure(ErrorCode::unsupported_feature,
                               "{} has the attribute {}, which this release of ecsd does not know",
                               in_quotes(view(holder.name())), in_quotes(name));
            }
            if (!attributes.try_emplace(name, identifier(from->value())).second) {
                return failure(ErrorCode::invalid_argument, "{} has the attribute {} twice",
                               in_quotes(view(holder.name())), in_quotes(name));
            }
        }
        return {};
    }

    Result<void> decode(const wire::Field* from, std::string_view owner, Field& field) {
        if (from == nullptr) {
            return {};
        }
        field = {identifier(from->name()), static_cast<FieldType>(from->type()), from->offset(),
                 from->length()};
        if (from->struct_index() >= std::ssize(structs_) ||
            from->enum_index() >= std::ssize(enums_)) {
            return failure(ErrorCode::invalid_argument,
                           "field {} of {} refers to a type that does not come before it",
                           in_quotes(field.name), in_quotes(owner));
        }
        if (from->struct_index() >= 0) {
            field.structure = structs_[from->struct_index()];
        }
        if (from->enum_index() >= 0) {
            field.enumeration = enums_[from->enum_index()];
        }
        field.was = identifier(from->was());
        ECSD_TRY(decode_attributes(*from, field.attributes));
        return decode(from->init_value(), field.init);
    }

    Result<void> decode(const wire::TableType& table, TableType& type) {
        ECSD_TRY(count_type(elements(table.fields()).size()));
        type.name = identifier(table.name());
        for (const auto* from : elements(table.fields())) {
            TableField field{.kind = static_cast<TableField::Kind>(from->kind()),
                             .id = from->id(),
                             .vector = from->vector(),
                             .index = from->index(),
                             .optional = from->optional(),
                             .required = from->required(),
                             .deprecated = from->deprecated(),
                             .alignment = from->alignment()};
            ECSD_TRY(decode(from->field(), type.name, field.field));
            ECSD_TRY(decode(from->default_value(), field.default_value));
            type.fields.push_back(std::move(field));
        }
        return {};
    }

    Result<void> decode(const wire::Recipe& table, Recipe& recipe) {
        ECSD_TRY(count_type(elements(table.members()).size()));
        ECSD_TRY(budget_.add_members(elements(table.bases()).size()));
        for (const auto* base : elements(table.bases())) {
            recipe.bases.push_back(identifier(base));
        }
        for (const auto* from : elements(table.members())) {
            TemplateMember member{identifier(from->name()), identifier(from->component())};
            ECSD_TRY(budget_.add_members(elements(from->values()).size()));
            for (const auto* value : elements(from->values())) {
                ECSD_TRY(budget_.add_bytes(view(value->field()).size()));
                member.values.push_back({std::string(view(value->field())), {}, value->capacity()});
                ECSD_TRY(decode(value->data(), member.values.back().data));
            }
            recipe.members.push_back(std::move(member));
        }
        return {};
    }

    Result<void> add(const wire::EnumType& table) {
        ECSD_TRY(count_type(elements(table.values()).size()));
        EnumType type{identifier(table.name()), static_cast<FieldType>(table.underlying()),
                      table.bit_flags()};
        for (const auto* value : elements(table.values())) {
            type.values.push_back(
                {identifier(value->name()), value->value(), identifier(value->was())});
        }
        enums_.push_back(std::make_shared<const EnumType>(std::move(type)));
        return {};
    }

    Result<void> add(const wire::StructType& table) {
        ECSD_TRY(count_type(elements(table.fields()).size()));
        StructType type{identifier(table.name()), table.size(), table.alignment()};
        std::size_t height = 1;
        for (const auto* from : elements(table.fields())) {
            ECSD_TRY(decode(from, type.name, type.fields.emplace_back()));
            if (from->struct_index() >= 0) {
                height = std::max(height, heights_[from->struct_index()] + 1);
            }
        }
        if (height > max_struct_depth) {
            return failure(ErrorCode::limit_exceeded, "structs nest more than {} deep in {}",
                           max_struct_depth, in_quotes(type.name));
        }
        heights_.push_back(height);
        structs_.push_back(std::make_shared<const StructType>(std::move(type)));
        return {};
    }

    UnknownAttributes unknown_;
    std::vector<std::shared_ptr<const EnumType>> enums_;
    std::vector<std::shared_ptr<const StructType>> structs_;
    std::vector<std::size_t> heights_;
    DescriptionBudget budget_;
};

}  // namespace

Result<Component> decode_description(const wire::Component& table, UnknownAttributes unknown) {
    Component component{.name = identifier(table.name()),
                        .kind = static_cast<ComponentKind>(table.kind()),
                        .sparse = table.sparse(),
                        .collection = static_cast<CollectionKind>(table.collection()),
                        .capacity = table.capacity(),
                        .was = identifier(table.was()),
                        .short_name = identifier(table.short_name())};
    if (const auto* ref = table.ref()) {
        component.id = ComponentId{ref->id()};
        component.revision = ref->revision();
    }
    ECSD_TRY(DescriptionDecoder(unknown).decode(table, component));
    ECSD_TRY(check_description(component));
    return component;
}

}  // namespace ecsd
