#include "schema_file/schema_reader.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include <ecsd/recipe.hpp>

#include "base/name_match.hpp"
#include "base/text.hpp"
#include "json/number_text.hpp"
#include "schema_file/attribute_check.hpp"
#include "schema_file/init_json.hpp"
#include "schema_file/parsed_schema.hpp"
#include "schema_file/schema_sources.hpp"
#include "schema_file/type_describer.hpp"
#include "spelling/reserved_names.hpp"
#include "types/attribute_table.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"

namespace ecsd::cli {
namespace {

/// Decides what kind of component each struct and table is.
class ComponentReader {
public:
    explicit ComponentReader(const ParsedSchema& schema) : schema_(schema), types_(schema) {}

    Result<std::vector<Declaration>> read_all() {
        // Tables may hold structs, and templates any component, that are declared further down.
        const auto in_order = schema_.types();
        std::multimap<std::pair<bool, bool>, const flatbuffers::StructDef*> by_need;
        for (const auto* type : in_order) {
            by_need.emplace(std::pair(!type->fixed, is_template(*type)), type);
        }
        for (const auto& [need, type] : by_need) {
            ECSD_TRY(is_handle(*type) ? check_handle(*type) : read(*type));
        }
        std::vector<Declaration> declarations;
        for (const auto* type : in_order) {
            if (auto* component = components_.find(type)) {
                declarations.push_back({std::move(*component), schema_.place({*type})});
            }
        }
        return declarations;
    }

private:
    Result<void> check_handle(const fb::StructDef& type) const {
        const auto& fields = type.fields.vec;
        const auto is_uint = [](const auto* field) {
            return field->value.type.base_type == fb::BASE_TYPE_UINT;
        };
        if (!type.fixed || type.minalign != alignof(std::uint32_t) || fields.size() != 2 ||
            !std::ranges::all_of(fields, is_uint)) {
            return schema_.refuse({type}, "it differs from the one in ecsd.fbs");
        }
        return {};
    }

    Result<void> read(const fb::StructDef& type) {
        Component component{.name = full_name(type),
                            .sparse = attribute(type, "sparse").has_value()};
        for (const auto& rule : attribute_rules()) {
            if (rule.fits != nullptr) {
                component.known_attributes.emplace_back(rule.name);
            }
        }
        if (const auto was = attribute(type, "was")) {
            const bool dotted = was->find('.') != std::string_view::npos;
            component.was = dotted
                                ? std::string(*was)
                                : type.defined_namespace->GetFullyQualifiedName(std::string(*was));
        }
        if (type.fixed) {
            auto layout = types_.describe_struct(type);
            ECSD_TRY(layout);
            component.kind = ComponentKind::value;
            component.layout = *std::move(layout);
        } else {
            ECSD_TRY(is_template(type) ? read_template(type, component)
                                       : read_table(type, component));
        }
        auto attributes = read_attributes(schema_, {type}, AttributeHolder::of(component));
        ECSD_TRY(attributes);
        component.attributes = *std::move(attributes);
        if (const auto checked = check_description(component); !checked) {
            return schema_.at({type}, checked.error());
        }
        if (const auto checked = check_unreserved(component); !checked) {
            return schema_.at({type}, checked.error());
        }
        components_[&type] = std::move(component);
        return {};
    }

    Result<void> read_table(const fb::StructDef& type, Component& component) {
        auto document = types_.describe_document(type);
        ECSD_TRY(document);
        const auto& fields = (*document)->tables.front().fields;
        const auto* only = fields.size() == 1 && !fields[0].deprecated ? fields.data() : nullptr;
        if (const auto kind = attribute(type, "collection")) {
            if (only == nullptr || !only->vector || only->kind != TableField::Kind::value) {
                return schema_.refuse(
                    {type}, "a collection has exactly one field, a vector of scalars or structs");
            }
            component.kind = ComponentKind::collection;
            component.element = only->field;
            return read_storage(type, *kind, component);
        }
        if (only != nullptr && only->kind == TableField::Kind::string && !only->vector &&
            only->default_value.empty()) {
            component.kind = ComponentKind::text;
            component.element = only->field;
            component.element.type = FieldType::uint8;
        } else if (!fields.empty()) {
            component.kind = ComponentKind::document;
            component.document = *std::move(document);
        }
        return {};
    }

    Result<void> read_storage(const fb::StructDef& type, std::string_view kind,
                              Component& component) const {
        std::vector<std::string_view> kinds;
        for (auto i = 0U; i <= static_cast<unsigned>(CollectionKind::array_ring); ++i) {
            kinds.push_back(schema_name(static_cast<CollectionKind>(i)));
        }
        const auto found = std::ranges::find(kinds, lower_case(trimmed(kind)));
        if (found == kinds.end()) {
            return schema_.refuse({type}, "(collection) takes one of {}, not {}.{}",
                                  name_list(kinds), in_quotes(kind), suggestion(kind, kinds));
        }
        component.collection = static_cast<CollectionKind>(found - kinds.begin());
        const auto capacity = attribute(type, "capacity");
        auto* bytes = reinterpret_cast<std::byte*>(&component.capacity);
        if (capacity &&
            (read_number(FieldType::uint32, trimmed(*capacity), bytes) != NumberFault::none ||
             component.capacity == 0)) {
            return schema_.refuse({type}, "(capacity) takes a whole number from 1, not {}",
                                  in_quotes(*capacity));
        }
        return {};
    }

    Result<void> read_template(const fb::StructDef& type, Component& component) const {
        Recipe recipe;
        for (auto names = attribute(type, "extends").value_or(""); !names.empty();) {
            const auto name = names.substr(0, names.find_first_of(", "));
            names.remove_prefix(std::min(name.size() + 1, names.size()));
            if (!name.empty()) {
                ECSD_TRY(add_base(type, name, recipe));
            }
        }
        for (const auto* field : type.fields.vec) {
            if (!field->deprecated) {
                ECSD_TRY(add_member(type, *field, recipe));
            }
        }
        component.kind = ComponentKind::entity_template;
        component.recipe = std::make_shared<const Recipe>(std::move(recipe));
        return {};
    }

    Result<void> add_base(const fb::StructDef& type, std::string_view name, Recipe& recipe) const {
        const auto* base = schema_.find(name, namespace_of(full_name(type)));
        if (base == nullptr) {
            std::vector<std::string_view> templates;
            for (const auto* other : schema_.types()) {
                if (is_template(*other) && other->name != name) {
                    templates.emplace_back(other->name);
                }
            }
            return schema_.refuse(
                {type}, "it extends {}, which is not declared in its namespace or above.{}",
                in_quotes(name), suggestion(name, templates));
        }
        const auto base_name = full_name(*base);
        if (!is_template(*base) || std::ranges::count(recipe.bases, base_name) != 0) {
            return schema_.refuse({type}, "it extends {}{}", base_name,
                                  is_template(*base) ? " twice" : ", which is not a template");
        }
        recipe.bases.push_back(base_name);
        return {};
    }

    Result<void> add_member(const fb::StructDef& type, const fb::FieldDef& field,
                            Recipe& recipe) const {
        const Declared what{type, &field};
        const auto& held = field.value.type;
        if (held.base_type != fb::BASE_TYPE_STRUCT || is_handle(*held.struct_def)) {
            return schema_.refuse(what, "the type of a template's field must be a component");
        }
        if (is_template(*held.struct_def)) {
            return schema_.refuse(what, "{} is a template, so name it in (extends)",
                                  full_name(*held.struct_def));
        }
        const Component& component = *components_.find(held.struct_def);
        if (const auto other =
                std::ranges::find(recipe.members, component.name, &TemplateMember::component);
            other != recipe.members.end()) {
            return schema_.refuse(what, "{} is already there, as {}", component.name, other->name);
        }
        auto& member = recipe.members.emplace_back(TemplateMember{field.name, component.name});
        if (const auto init = attribute(field, "init")) {
            auto values = read_member_init(component, *init);
            if (!values) {
                return schema_.refuse(what, "in (init): {}", values.error().message);
            }
            member.values = *std::move(values);
        }
        return {};
    }

    const ParsedSchema& schema_;
    TypeDescriber types_;
    FlatHashMap<const fb::StructDef*, Component> components_;
};

}  // namespace

Result<std::vector<Declaration>> read_schema(const std::string& path,
                                             std::span<const std::string> include_folders) {
    const auto text = read_schema_source(path);
    ECSD_TRY(text);
    return parse_schema(path, *text, include_folders);
}

Result<std::vector<Declaration>> parse_schema(const std::string& path, const std::string& text,
                                              std::span<const std::string> include_folders) {
    ParsedSchema schema;
    ECSD_TRY(schema.parse(path, text, include_folders));
    ECSD_TRY(check_attributes(schema));
    return ComponentReader(schema).read_all();
}

}  // namespace ecsd::cli
