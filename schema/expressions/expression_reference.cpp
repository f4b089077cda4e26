#include "expressions/expression_reference.hpp"

#include <utility>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

constexpr ErrorCode bad_expression = ErrorCode::invalid_expression;

Result<Reference> number_in(const Component& component, std::string_view path) {
    auto field = follow_path(component, path);
    ECSD_TRY(field);
    field->name = fmt::format("{}{}{}", component.name, path.empty() ? "" : ".", field->name);
    if (field->length != 0) {
        return failure(bad_expression, "{0} is an array; pick an element, as in {0}[0]",
                       field->name);
    }
    if (field->structure) {
        return failure(bad_expression, "{} is a struct; pick one of its fields ({})", field->name,
                       name_list(names_of(field->structure->fields)));
    }
    return Reference{component.id, std::move(*field)};
}

Error nothing_to_compare(const Component& component) {
    const auto& name = component.name;
    switch (component.kind) {
        case ComponentKind::text:
            return failure(bad_expression, R"({0} is text; test it as in {0} == "...")", name);
        case ComponentKind::collection:
            return failure(bad_expression,
                           "{0} is a collection; test it as in len({0}) > 0 or {0} contains ...",
                           name);
        case ComponentKind::document:
            return failure(bad_expression,
                           "{} is a document, so only whether an entity has it can be tested",
                           name);
        case ComponentKind::entity_template:
            return failure(bad_expression, "{} is a template, and no entity has one", name);
        default:
            return failure(bad_expression, "{} is a tag, so it has nothing to compare", name);
    }
}

}  // namespace

Result<Reference> find_reference(const Catalog& catalog, const Token& token) {
    if (token.is_length) {
        const auto found = find_collection(catalog, token);
        ECSD_TRY(found);
        if (!found->path.empty()) {
            return failure(bad_expression, "len takes a whole collection, as in len({})",
                           found->component->name);
        }
        return Reference{found->component->id,
                         {fmt::format("len({})", found->component->name), FieldType::uint32},
                         true};
    }
    const auto split = split_component_path(catalog, token.text);
    ECSD_TRY(split);
    if (!split->component->layout) {
        return nothing_to_compare(*split->component);
    }
    return number_in(*split->component, split->path);
}

Result<ComponentPath> find_collection(const Catalog& catalog, const Token& token) {
    auto split = split_component_path(catalog, token.text);
    ECSD_TRY(split);
    const Component& component = *split->component;
    if (component.kind != ComponentKind::collection) {
        return failure(bad_expression, "{} is not a collection", component.name);
    }
    const auto first = split->path.substr(0, split->path.find('.'));
    if (!first.empty() && !equal_ignoring_case(first, component.element.name)) {
        return failure(bad_expression, "{} has no field {} (its field: {})", component.name,
                       in_quotes(first), component.element.name);
    }
    split->path.remove_prefix(std::min(first.size() + 1, split->path.size()));
    return split;
}

Result<Reference> find_in_element(const Component& collection, std::string_view path) {
    const auto name = fmt::format("{}.{}", collection.name, collection.element.name);
    if (collection.element.structure) {
        return number_in({.name = name,
                          .kind = ComponentKind::value,
                          .layout = collection.element.structure,
                          .id = collection.id},
                         path);
    }
    if (!path.empty()) {
        return failure(bad_expression, "the elements of {} are of type {}, which has no fields",
                       name, type_name(collection.element));
    }
    Reference reference{collection.id, collection.element};
    reference.field.name = "an element of " + collection.name;
    return reference;
}

const Component* find_text(const Catalog& catalog, const Token& token) {
    if (token.kind != Token::Kind::word || token.is_length || starts_like_a_number(token.text)) {
        return nullptr;
    }
    const auto split = split_component_path(catalog, token.text);
    const bool is_text =
        split && split->component->kind == ComponentKind::text &&
        (split->path.empty() || equal_ignoring_case(split->path, split->component->element.name));
    return is_text ? split->component : nullptr;
}

}  // namespace ecsd
