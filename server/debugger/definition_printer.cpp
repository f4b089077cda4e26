#include "debugger/definition_printer.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/document_type.hpp>
#include <ecsd/recipe.hpp>

#include "base/text.hpp"
#include "migration/conversion.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd::debugger {
namespace {

/// Each field's name and type.
std::vector<std::pair<std::string, std::string>> fields_of(const Component& component) {
    std::vector<std::pair<std::string, std::string>> fields;
    if (component.layout) {
        for (const Field& field : component.layout->fields) {
            fields.emplace_back(field.name, type_name(field));
        }
    } else if (component.document) {
        for (const TableField& field : component.document->tables.front().fields) {
            fields.emplace_back(field.field.name, type_name(*component.document, field));
        }
    } else if (component.recipe) {
        for (const TemplateMember& member : component.recipe->members) {
            fields.emplace_back(member.name, member.component);
        }
    } else if (component.kind == ComponentKind::text) {
        fields.emplace_back(component.element.name, "string");
    } else if (component.kind == ComponentKind::collection) {
        fields.emplace_back(component.element.name, '[' + type_name(component.element) + ']');
    }
    return fields;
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
    std::vector<std::string> fields;
    for (const auto& [name, type] : fields_of(component)) {
        fields.push_back(JsonObject{}.text("name", name).text("type", type).finish());
    }
    return line.boolean("sparse", component.sparse)
        .json("fields", fmt::format("[{}]", fmt::join(fields, ",")));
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
    std::vector<std::string> fields;
    for (const auto& [name, type] : fields_of(component)) {
        fields.push_back(fmt::format("{}: {}", name, type));
    }
    return printable(
        fmt::format("{}{} {{{}}}", component.name,
                    traits.empty() ? "" : fmt::format(" ({})", fmt::join(traits, ", ")),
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
