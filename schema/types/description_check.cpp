#include <algorithm>

#include <ecsd/recipe.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/named_type.hpp"
#include "types/rules.hpp"
#include "types/type_checker.hpp"

namespace ecsd {
namespace {

/// What it has that belongs to another kind, or nothing.
std::string_view stray_part(const Component& component) {
    using enum ComponentKind;
    const auto kind = component.kind;
    const Field& element = component.element;
    if (component.layout && kind != value) {
        return "a struct";
    }
    if (kind != text && kind != collection &&
        (!element.name.empty() || element.type != FieldType::boolean || element.offset != 0 ||
         element.length != 0 || element.structure || element.enumeration || !element.was.empty() ||
         !element.init.empty() || !element.attributes.empty())) {
        return "an element";
    }
    if (kind != collection && component.collection != CollectionKind::queue) {
        return "a kind of collection";
    }
    if (kind != collection && component.capacity != 0) {
        return "a capacity";
    }
    if (component.document && kind != document) {
        return "tables";
    }
    if (component.recipe && kind != entity_template) {
        return "a recipe";
    }
    return component.sparse && kind == entity_template ? "the attribute sparse" : "";
}

Result<void> check_element(const Component& component, TypeChecker& types) {
    const Field& element = component.element;
    ECSD_TRY(types.claim_table(component.name, {element.name}));
    ECSD_TRY(types.check(component.name, element, 0));
    if (element.offset != 0 || element.length != 0) {
        return failure(ErrorCode::invalid_argument,
                       "an element of {} cannot have an offset or be an array", component.name);
    }
    if (component.kind == ComponentKind::text &&
        (element.type != FieldType::uint8 || element.enumeration)) {
        return failure(ErrorCode::invalid_argument, "{} is text, so its elements must be ubyte",
                       component.name);
    }
    return {};
}

/// The most elements that its storage can hold. An inline cell is a `FixedList` or `FixedRing`.
std::size_t largest_capacity(const Component& component) {
    const std::size_t size = component.element.size();
    if (component.is(CollectionKind::array_ring)) {
        return max_collection_bytes / size;
    }
    const std::size_t header = component.is(CollectionKind::fixed_ring) ? 8 : 4;
    return (max_value_bytes - std::max<std::size_t>(header, component.element.alignment())) / size;
}

Result<void> check_capacity(const Component& component) {
    if (schema_name(component.collection).empty()) {
        return failure(ErrorCode::unsupported_feature, "{} is of an unknown kind of collection",
                       component.name);
    }
    const auto kind = schema_name(component.collection);
    if (component.is(CollectionKind::queue) || component.is(CollectionKind::list)) {
        if (component.capacity != 0) {
            return failure(ErrorCode::invalid_argument,
                           "{} is a {}, which grows, so it cannot have a capacity", component.name,
                           kind);
        }
        return {};
    }
    if (component.capacity == 0) {
        return failure(ErrorCode::invalid_argument, "the {} {} needs a capacity of at least 1",
                       kind, component.name);
    }
    const bool is_inline = !component.is(CollectionKind::array_ring);
    if (component.capacity > largest_capacity(component)) {
        return failure(
            ErrorCode::limit_exceeded,
            "the {} {} has a capacity of {}, but only {} such elements fit the limit of {}", kind,
            component.name, component.capacity, largest_capacity(component),
            byte_size(is_inline ? max_value_bytes : max_collection_bytes));
    }
    if (!is_inline && equal_ignoring_case(component.element.name, "capacity")) {
        return failure(ErrorCode::invalid_argument,
                       "the vector of {} cannot be called {}: that names an array_ring's length",
                       component.name, component.element.name);
    }
    return {};
}

Result<void> check_recipe(const Component& component, TypeChecker& types) {
    if (!component.recipe) {
        return failure(ErrorCode::invalid_argument, "the template {} needs a recipe",
                       component.name);
    }
    ECSD_TRY(types.claim_table(component.name, names_of(component.recipe->members)));
    ECSD_TRY(types.budget().add_members(component.recipe->bases.size()));
    for (const auto& base : component.recipe->bases) {
        ECSD_TRY(check_identifier(base, Dots::allowed));
    }
    for (const auto& member : component.recipe->members) {
        ECSD_TRY(check_identifier(member.component, Dots::allowed));
        ECSD_TRY(types.budget().add_members(member.values.size()));
        for (const auto& value : member.values) {
            ECSD_TRY(types.budget().add_bytes(value.field.size() + value.data.size()));
        }
    }
    return {};
}

Result<void> check_types_and_layout(const Component& component) {
    ECSD_TRY(check_identifier(component.name, Dots::allowed));
    if (!component.was.empty()) {
        ECSD_TRY(check_identifier(component.was, Dots::allowed));
    }
    if (schema_name(component.kind).empty()) {
        return failure(ErrorCode::unsupported_feature, "{} is of an unknown kind of component",
                       component.name);
    }
    if (const auto stray = stray_part(component); !stray.empty()) {
        return failure(ErrorCode::invalid_argument, "{} is {}, so it cannot have {}",
                       component.name, kind_phrase(component.kind), stray);
    }
    TypeChecker types;
    switch (component.kind) {
        case ComponentKind::tag:
            break;
        case ComponentKind::value:
            if (!component.layout || component.layout->name != component.name) {
                return failure(ErrorCode::invalid_argument, "{} needs a struct of the same name",
                               component.name);
            }
            ECSD_TRY(types.check(*component.layout, 0));
            break;
        case ComponentKind::text:
            return check_element(component, types);
        case ComponentKind::collection:
            ECSD_TRY(check_element(component, types));
            return check_capacity(component);
        case ComponentKind::document:
            if (!component.document || component.document->tables.empty() ||
                component.document->tables.front().name != component.name) {
                return failure(ErrorCode::invalid_argument,
                               "{} needs a first table of the same name", component.name);
            }
            return check_document_type(*component.document, types);
        case ComponentKind::entity_template:
            return check_recipe(component, types);
    }
    return {};
}

}  // namespace

Result<void> check_description(const Component& component) {
    ECSD_TRY(check_types_and_layout(component));
    ECSD_TRY(check_attributes(component));
    ECSD_TRY(rules_of(component));
    return {};
}

}  // namespace ecsd
