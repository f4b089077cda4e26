#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/document_type.hpp>
#include <ecsd/recipe.hpp>

#include "base/text.hpp"
#include "history/printing/printer.hpp"
#include "json/attributes_json.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd::events {
namespace {

struct DefinedField {
    std::string name;
    std::string type;
    Attributes attributes{};
};

std::vector<DefinedField> fields_of(const Component& component) {
    std::vector<DefinedField> fields;
    if (component.layout) {
        for (const Field& field : component.layout->fields) {
            fields.push_back({field.name, type_name(field), field.attributes});
        }
    } else if (component.recipe) {
        for (const TemplateMember& member : component.recipe->members) {
            fields.push_back({member.name, member.component});
        }
    } else {
        const auto document = as_document(component);
        for (const TableField& field : document->tables.front().fields) {
            fields.push_back(
                {field.field.name, type_name(*document, field), field.field.attributes});
        }
    }
    return fields;
}

std::string defined_field_json(const DefinedField& field) {
    JsonObject object;
    object.text("name", field.name).text("type", field.type);
    return add_attributes(object, field.attributes).finish();
}

JsonObject definition_json(JsonObject line, const Component& component) {
    line.text("component", component.name).text("component_kind", schema_name(component.kind));
    if (component.kind == ComponentKind::collection) {
        line.text("collection", schema_name(component.collection));
    }
    if (component.capacity != 0) {
        line.number("capacity", component.capacity);
    }
    if (component.recipe) {
        line.array("extends", component.recipe->bases, json_string);
    }
    line.boolean("sparse", component.sparse);
    return add_attributes(line, component.attributes)
        .array("fields", fields_of(component), defined_field_json);
}

std::string definition_text(const Component& component) {
    std::vector<std::string> traits;
    if (component.kind == ComponentKind::collection) {
        traits.emplace_back(schema_name(component.collection));
    } else if (component.is_variable() || component.recipe) {
        traits.emplace_back(schema_name(component.kind));
    }
    if (component.capacity != 0) {
        traits.push_back(fmt::format("capacity {}", component.capacity));
    }
    if (component.recipe && !component.recipe->bases.empty()) {
        traits.push_back(fmt::format("extends {}", fmt::join(component.recipe->bases, " and ")));
    }
    if (component.sparse) {
        traits.emplace_back("sparse");
    }
    std::ranges::move(attribute_texts(component.attributes), std::back_inserter(traits));
    std::vector<std::string> fields;
    for (const auto& [name, type, attributes] : fields_of(component)) {
        fields.push_back(fmt::format("{}: {}{}", name, type, attribute_list(attributes)));
    }
    return printable(fmt::format("{}{} {{{}}}", component.name, attribute_list(traits),
                                 fmt::join(fields, ", ")));
}

}  // namespace

void write_lines(LineWriter& out, Kind kind, const Definition& definition) {
    if (out.wants_json()) {
        auto line = definition_json(out.start(kind), definition.component);
        line.text_if_any("was", definition.was);
        out.json(kind == Kind::redefine ? line.array("changes", definition.changes, json_string)
                                        : line);
        return;
    }
    out.text(kind, definition_text(definition.component));
    for (const auto& change : definition.changes) {
        out.text("", "   " + printable(change));
    }
}

}  // namespace ecsd::events
