#include "values/value_handles.hpp"

#include <algorithm>

#include "canonical/document_tree.hpp"
#include "types/description.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

using HandleVisitor = std::function<void(std::byte*)>;

/// `values` holds any number of the field's elements.
void visit_handles(const Field& field, std::span<std::byte> values, const HandleVisitor& visit) {
    if (is_primitive(field.type)) {
        return;
    }
    const std::size_t size = field.element_size();
    for (; values.size() >= size; values = values.subspan(size)) {
        if (!field.structure) {
            visit(values.data());
            continue;
        }
        for (const auto& inner : field.structure->fields) {
            visit_handles(inner, values.subspan(inner.offset, inner.size()), visit);
        }
    }
}

void visit_handles(const DocumentNode& node, std::span<std::byte> document,
                   const HandleVisitor& visit) {
    if (node.field != nullptr && node.field->kind == TableField::Kind::value) {
        const auto at = static_cast<std::size_t>(node.bytes.data() - document.data());
        visit_handles(node.field->field, document.subspan(at, node.bytes.size()), visit);
    }
    for (const auto& child : node.children) {
        visit_handles(child, document, visit);
    }
}

}  // namespace

bool has_handles(const Component& component) {
    const auto is_handle = [](const Field& field) { return field.type == FieldType::handle; };
    const auto holds_handle = [&](const TableType& type) {
        return std::ranges::any_of(type.fields, [&](const TableField& field) {
            return field.kind == TableField::Kind::value && is_handle(field.field);
        });
    };
    if (component.document && (std::ranges::any_of(component.document->tables, holds_handle) ||
                               std::ranges::any_of(component.document->unions, holds_handle))) {
        return true;
    }
    return is_handle(component.element) ||
           std::ranges::any_of(used_types(component).structs, [&](const StructType* type) {
               return std::ranges::any_of(type->fields, is_handle);
           });
}

void for_each_handle(const Component& component, std::span<std::byte> value,
                     const HandleVisitor& visit) {
    if (component.kind == ComponentKind::value) {
        visit_handles(whole_value(component), value, visit);
    } else if (component.kind == ComponentKind::collection) {
        visit_handles(component.element, value, visit);
    } else if (component.kind == ComponentKind::document) {
        visit_handles(parse_document(*component.document, value).value(), value, visit);
    }
}

}  // namespace ecsd
