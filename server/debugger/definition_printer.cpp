#include "debugger/definition_printer.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/document_type.hpp>
#include <ecsd/recipe.hpp>

#include "base/text.hpp"
#include "json/attributes_json.hpp"
#include "migration/conversion.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd::debugger {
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

JsonObject definition_json(Printer& printer, std::string_view kind, const Component& component) {
    auto line = printer.start(kind);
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

std::vector<std::string> changes_between(const Component& from, const Component& to) {
    if (const auto conversion = Conversion::plan(from, to)) {
        return conversion->changes();
    }
    // No one migration leads there, as when going back.
    const auto first = difference(from, to);
    return first ? std::vector{*first} : std::vector<std::string>{};
}

}  // namespace

void print_definition(Printer& printer, std::string_view kind, const Component& component) {
    if (printer.wants_json()) {
        printer.json(definition_json(printer, kind, component));
    } else {
        printer.text(kind, definition_text(component));
    }
}

void print_redefinition(Printer& printer, const Component& from, Component to) {
    to.was = from.name != to.name ? from.name : "";
    const auto changes = changes_between(from, to);
    if (printer.wants_json()) {
        auto line = definition_json(printer, "redefine", to);
        if (!to.was.empty()) {
            line.text("was", to.was);
        }
        printer.json(line.array("changes", changes, json_string));
        return;
    }
    printer.text("redefine", definition_text(to));
    for (const auto& change : changes) {
        printer.text("", "   " + printable(change));
    }
}

}  // namespace ecsd::debugger
