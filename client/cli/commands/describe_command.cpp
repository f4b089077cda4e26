#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/flat_hash_set.hpp>
#include <ecsd/recipe.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/flags/flag_values.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/table.hpp"
#include "notation/description_json.hpp"
#include "schema_file/declaration_text.hpp"
#include "schema_file/init_json.hpp"
#include "schema_file/schema_printer.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"

namespace ecsd::cli {
namespace {

using Components = std::vector<const Component*>;

Result<Components> choose(const Catalog& catalog, const std::vector<std::string>& lists) {
    Components chosen;
    for (const auto& list : lists) {
        for (const auto name : split(list, ", ")) {
            const auto component = catalog.find(name);
            ECSD_TRY(component);
            chosen.push_back(*component);
        }
    }
    return lists.empty() ? catalog.all() : chosen;
}

/// `sparse value`, `fixed_ring of 32`.
std::string kind_text(const Component& component) {
    const bool is_collection = component.kind == ComponentKind::collection;
    return fmt::format(
        "{}{}{}{}", component.sparse ? "sparse " : "",
        is_collection ? schema_name(component.collection) : schema_name(component.kind),
        component.capacity != 0 ? fmt::format(" of {}", component.capacity) : "",
        attribute_list(component.attributes));
}

/// The name and type of each.
std::vector<std::pair<std::string, std::string>> field_rows(const Catalog& world,
                                                            const Component& component) {
    std::vector<std::pair<std::string, std::string>> rows;
    if (component.layout) {
        for (const auto& field : component.layout->fields) {
            rows.emplace_back(field.name, struct_field_text(field));
        }
    } else if (component.document) {
        for (const auto& field : component.document->tables.front().fields) {
            rows.emplace_back(field.field.name, table_field_text(*component.document, field));
        }
    } else if (component.recipe) {
        for (const auto& base : component.recipe->bases) {
            rows.emplace_back("(extends)", base);
        }
        for (const auto& member : component.recipe->members) {
            const auto init = member_init_json(world, member);
            rows.emplace_back(member.name, member.component + (init.empty() ? "" : " = " + init));
        }
    } else if (component.kind != ComponentKind::tag) {
        rows.emplace_back(component.element.name, element_field_text(component));
    }
    return rows;
}

/// The enums or the unions that the components use, after an empty line if there are any.
void print_choices(const Components& components, NamedType::Kind kind, Table table,
                   Output& output) {
    FlatHashSet<std::string_view> listed;
    for (const auto* component : components) {
        for (const auto& type : named_types(*component)) {
            if (type.kind != kind || listed.contains(type.name)) {
                continue;
            }
            listed.insert(type.name);
            std::vector<std::string_view> names;
            if (type.enumeration != nullptr) {
                names = names_of(type.enumeration->values);
            } else {
                for (const auto& member : type.table->fields) {
                    names.emplace_back(member.field.name);
                }
            }
            table.add({std::string(type.name), fmt::to_string(fmt::join(names, ", "))});
        }
    }
    table.print_apart(output);
}

void print_tables(const Catalog& world, const Components& components, Output& output) {
    Table table({"COMPONENT", "KIND", "BYTES", "FIELD", "TYPE"});
    table.align_right({2});
    for (const auto* component : components) {
        std::vector<std::string> row{component->name, kind_text(*component)};
        const auto fields = field_rows(world, *component);
        if (fields.empty()) {
            table.add(row);
        }
        row.push_back(component->layout ? std::to_string(component->size()) : "");
        for (const auto& [name, type] : fields) {
            row.insert(row.end(), {name, type});
            table.add(row);
            row.assign(3, "");
        }
    }
    table.print(output);
    print_choices(components, NamedType::Kind::enumeration, Table({"ENUM", "VALUES"}), output);
    print_choices(components, NamedType::Kind::table_union, Table({"UNION", "MEMBERS"}), output);
}

}  // namespace

Result<void> run_describe(const Arguments& arguments, Output& output) {
    const auto world = open_world(arguments);
    ECSD_TRY(world);
    const auto components = choose(world->catalog, arguments.operands);
    ECSD_TRY(components);
    if (arguments.fbs) {
        const auto schema = print_schema(world->catalog, *components);
        output.write(schema.text);
        for (const auto& caveat : schema.caveats) {
            print_message("warning: " + caveat);
        }
    } else if (output.wants_json()) {
        for (const auto* component : *components) {
            output.line(description_json(world->catalog, *component));
        }
    } else if (components->empty()) {
        output.line("No components are defined.");
    } else {
        print_tables(world->catalog, *components, output);
    }
    return {};
}

}  // namespace ecsd::cli
