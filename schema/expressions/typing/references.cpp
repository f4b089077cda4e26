#include "expressions/typing/references.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <ecsd/document_type.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/field.hpp"
#include "types/table_field.hpp"

namespace ecsd::expressions {
namespace {

constexpr ErrorCode bad_reference = ErrorCode::invalid_expression;

/// Counts in the numbers of a field at `offset`. False unless they go on, with no gap, from those
/// that `node` has so far.
bool add_to_vector(const Field& field, std::uint32_t offset, Node& node) {
    for (std::uint32_t at = offset; at < offset + field.size(); at += field.element_size()) {
        if (field.structure) {
            if (!std::ranges::all_of(field.structure->fields, [&](const Field& inner) {
                    return add_to_vector(inner, at + inner.offset, node);
                })) {
                return false;
            }
            continue;
        }
        if (Sort::of(field).kind != Sort::Kind::number || node.width == max_vector_width ||
            (node.width > 0 && field.type != node.stored) ||
            at != node.offset + node.width * field.element_size()) {
            return false;
        }
        node.stored = field.type;
        ++node.width;
    }
    return true;
}

/// `name` is the field's whole path.
Result<Reference> reference_to(const Field& field, std::string_view name, Source source,
                               ComponentId component) {
    Node node{.op = Op::read,
              .source = source,
              .stored = field.type,
              .component = component,
              .offset = field.offset};
    const bool is_vector = field.structure || field.length != 0;
    node.width = is_vector ? 0 : 1;
    if (is_vector && !add_to_vector(field, field.offset, node)) {
        return field.length != 0
                   ? failure(bad_reference, "{0} is an array; pick an element, as in {0}[0]", name)
                   : failure(bad_reference,
                             "{} is a struct; pick one of its fields ({}). To be a vector it "
                             "would need up to {} numbers of one type",
                             name, name_list(names_of(field.structure->fields)), max_vector_width);
    }
    node.type = type_of(node.stored);
    return Reference{node, is_vector ? Sort{} : Sort::of(field)};
}

Result<Reference> find_in_struct(const Component& whole, std::string_view path, Source source) {
    const auto field = follow_path(whole, path);
    ECSD_TRY(field);
    const auto name = path.empty() ? whole.name : fmt::format("{}.{}", whole.name, field->name);
    return reference_to(*field, name, source, whole.id);
}

/// A value that lies in a collection or a document, or with a path a field of it.
Result<Reference> find_in_value(const Field& value, const std::string& name, std::string_view path,
                                Source source, ComponentId component) {
    if (value.structure) {
        return find_in_struct({.name = name,
                               .kind = ComponentKind::value,
                               .layout = value.structure,
                               .id = component},
                              path, source);
    }
    if (!path.empty()) {
        return failure(bad_reference, "{} is of type {}, which has no fields", name,
                       type_name(value));
    }
    return reference_to(value, name, source, component);
}

std::string_view take_first_name(std::string_view& path) {
    const auto name = path.substr(0, path.find('.'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    return name;
}

/// Where a path leaves the tables of a document.
struct DocumentField {
    const TableField* field;
    std::string name;
    std::string_view rest;
    DocumentPath way;
};

Result<DocumentField> follow_tables(const Component& document, std::string_view path) {
    using Kind = TableField::Kind;
    DocumentField found{nullptr, document.name, path};
    for (const TableType* table = document.document->tables.data(); table != nullptr;) {
        std::vector<Field> fields;
        fields.reserve(table->fields.size());
        for (const TableField& field : table->fields) {
            fields.push_back({.name = field.deprecated ? "(deprecated)" : field.field.name});
        }
        const auto name = take_first_name(found.rest);
        if (name.empty()) {
            return failure(bad_reference, "{} is a table; pick one of its fields ({})", found.name,
                           name_list(names_of(fields)));
        }
        if (name.find('[') != std::string_view::npos) {
            return failure(bad_reference, "the elements of a vector in {} cannot be read here",
                           found.name);
        }
        const auto index = find_field({.name = found.name, .fields = std::move(fields)}, name);
        ECSD_TRY(index);
        const TableField& field = table->fields[*index];
        found.field = &field;
        found.name += '.' + field.field.name;
        found.way.id = field.id;
        const bool is_nested = field.kind == Kind::nested_buffer;
        table = is_nested || (field.kind == Kind::table && !field.vector)
                    ? &document.document->tables[field.index]
                    : nullptr;
        if (table != nullptr) {
            found.way.tables.push_back({field.id, is_nested});
        }
    }
    return found;
}

Reference in_document(Reference reference, DocumentPath way) {
    reference.node.detail = std::make_shared<const Detail>(std::move(way));
    return reference;
}

Reference text_at(Source source, ComponentId component) {
    return {{.op = Op::read, .type = Type::text, .source = source, .component = component},
            {Sort::Kind::text}};
}

Reference length_at(Source source, ComponentId component) {
    return *reference_to({.type = FieldType::uint32}, {}, source, component);
}

Result<Reference> find_in_document(const Component& document, std::string_view path) {
    auto found = follow_tables(document, path);
    ECSD_TRY(found);
    const TableField& field = *found->field;
    if (field.vector) {
        return failure(bad_reference, "{0} is a vector; only len({0}) can be read", found->name);
    }
    if (field.kind == TableField::Kind::table_union) {
        return failure(bad_reference, "{} is a union, which cannot be read here", found->name);
    }
    std::string unless_set(as_text(field.default_value));
    if (field.kind == TableField::Kind::string) {
        if (!found->rest.empty()) {
            return failure(bad_reference, "{} is text, which has no fields", found->name);
        }
        found->way.end = DocumentPath::End::string;
        found->way.unless_set = unless_set.empty() ? std::nullopt : std::optional{unless_set};
        return in_document(text_at(Source::document, document.id), std::move(found->way));
    }
    if (is_scalar(field) && !field.optional) {
        unless_set.resize(field.field.size());
        found->way.unless_set = unless_set;
    }
    auto value =
        find_in_value(field.field, found->name, found->rest, Source::document, document.id);
    ECSD_TRY(value);
    return in_document(std::move(*value), std::move(found->way));
}

}  // namespace

Result<Reference> find_value(const Catalog& catalog, std::string_view path) {
    const auto split = split_component_path(catalog, path);
    ECSD_TRY(split);
    const Component& component = *split->component;
    const std::string& name = component.name;
    switch (component.kind) {
        case ComponentKind::value:
            return find_in_struct(component, split->path, Source::field);
        case ComponentKind::document:
            return find_in_document(component, split->path);
        case ComponentKind::text:
            if (split->path.empty() || equal_ignoring_case(split->path, component.element.name)) {
                return text_at(Source::text, component.id);
            }
            return failure(bad_reference, "{} has no field {} (its field: {})", name,
                           in_quotes(split->path), component.element.name);
        case ComponentKind::collection:
            return failure(bad_reference,
                           "{0} is a collection; test it as in len({0}) > 0 or {0} contains ...",
                           name);
        case ComponentKind::entity_template:
            return failure(bad_reference, "{} is a template, and no entity has one", name);
        case ComponentKind::tag:
            break;
    }
    return failure(bad_reference, "{} is a tag, so it has no value", name);
}

Result<Reference> find_length(const Catalog& catalog, std::string_view path) {
    if (const auto split = split_component_path(catalog, path);
        split && split->component->kind == ComponentKind::document) {
        auto found = follow_tables(*split->component, split->path);
        ECSD_TRY(found);
        if (!found->field->vector || !found->rest.empty()) {
            return failure(bad_reference, "len takes a whole vector, and {} is not one", path);
        }
        found->way.end = DocumentPath::End::length;
        found->way.unless_set = std::string(sizeof(std::uint32_t), '\0');
        return in_document(length_at(Source::document, split->component->id),
                           std::move(found->way));
    }
    const auto found = find_collection(catalog, path);
    ECSD_TRY(found);
    if (!found->path.empty()) {
        return failure(bad_reference, "len takes a whole collection, as in len({})",
                       found->component->name);
    }
    return length_at(Source::length, found->component->id);
}

Result<Reference> find_property(std::string_view name) {
    if (equal_ignoring_case(name, "entity")) {
        return reference_to({.type = FieldType::handle}, {}, Source::entity, {});
    }
    if (equal_ignoring_case(name, "ttl")) {
        return reference_to({.type = FieldType::float64}, {}, Source::ttl, {});
    }
    if (equal_ignoring_case(name, "name")) {
        return text_at(Source::name, {});
    }
    return failure(bad_reference, "there is no @{}; there are @entity, @name and @ttl", name);
}

Result<ComponentPath> find_collection(const Catalog& catalog, std::string_view path) {
    auto split = split_component_path(catalog, path);
    ECSD_TRY(split);
    const Component& component = *split->component;
    if (component.kind != ComponentKind::collection) {
        return failure(bad_reference, "{} is not a collection", component.name);
    }
    const auto first = take_first_name(split->path);
    if (!first.empty() && !equal_ignoring_case(first, component.element.name)) {
        return failure(bad_reference, "{} has no field {} (its field: {})", component.name,
                       in_quotes(first), component.element.name);
    }
    return split;
}

Result<Reference> find_in_element(const Component& collection, std::string_view path) {
    return find_in_value(collection.element,
                         fmt::format("{}.{}", collection.name, collection.element.name), path,
                         Source::element, collection.id);
}

}  // namespace ecsd::expressions
