#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/flat_hash_set.hpp>

#include "commands.hpp"
#include "description.hpp"
#include "failure.hpp"
#include "field.hpp"
#include "flag_values.hpp"
#include "json_object.hpp"
#include "name_match.hpp"
#include "number_text.hpp"
#include "remote_world.hpp"
#include "schema_printer.hpp"
#include "table.hpp"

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
    for (std::uint32_t id = 0; lists.empty() && id < catalog.size(); ++id) {
        chosen.push_back(&catalog[ComponentId{id}]);
    }
    return chosen;
}

std::string_view kind_of(const Component& component) {
    return component.kind == ComponentKind::tag ? "tag" : "value";
}

JsonObject& add_layout(JsonObject& object, const StructType& type) {
    const auto field_json = [](const Field& field) {
        return JsonObject{}
            .text("name", field.name)
            .text("type", type_name(field))
            .number("offset", field.offset)
            .finish();
    };
    return object.number("size", type.size)
        .number("alignment", type.alignment)
        .array("fields", type.fields, field_json);
}

std::string struct_json(const StructType* type) {
    return add_layout(JsonObject{}.text("name", type->name), *type).finish();
}

std::string enum_json(const EnumType* type) {
    JsonObject values;
    for (const auto& value : type->values) {
        std::string number;
        visit_number(type->underlying, [&]<class T>(T) {
            const auto stored = static_cast<T>(value.value);
            write_number(number, type->underlying, reinterpret_cast<const std::byte*>(&stored));
        });
        values.json(value.name, number);
    }
    return JsonObject{}
        .text("name", type->name)
        .text("type", schema_name(type->underlying))
        .boolean("bit_flags", type->bit_flags)
        .json("values", values.finish())
        .finish();
}

std::string description_json(const Component& component) {
    JsonObject object;
    object.text("name", component.name);
    if (!component.short_name.empty()) {
        object.text("short_name", component.short_name);
    }
    object.text("kind", kind_of(component)).boolean("sparse", component.sparse);
    if (component.layout) {
        auto used = used_types(component);
        used.structs.pop_back();
        add_layout(object, *component.layout)
            .array("structs", used.structs, struct_json)
            .array("enums", used.enums, enum_json);
    }
    return object.finish();
}

void print_tables(const Components& components, Output& output) {
    Table table({"COMPONENT", "KIND", "BYTES", "FIELD", "TYPE"});
    table.align_right({2});
    Table enums({"ENUM", "VALUES"});
    FlatHashSet<std::string_view> listed_enums;
    for (const auto* component : components) {
        const auto kind =
            fmt::format("{}{}", component->sparse ? "sparse " : "", kind_of(*component));
        if (!component->layout) {
            table.add({component->name, kind});
            continue;
        }
        std::vector<std::string> row{component->name, kind, std::to_string(component->size())};
        for (const auto& field : component->layout->fields) {
            row.insert(row.end(), {field.name, type_name(field)});
            table.add(row);
            row.assign(3, "");
        }
        for (const auto* type : used_types(*component).enums) {
            if (!listed_enums.contains(type->name)) {
                listed_enums.insert(type->name);
                enums.add({type->name, fmt::to_string(fmt::join(names_of(type->values), ", "))});
            }
        }
    }
    table.print(output);
    output.write(listed_enums.empty() ? "" : "\n");
    enums.print(output);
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
            output.line(description_json(*component));
        }
    } else if (components->empty()) {
        output.line("No components are defined.");
    } else {
        print_tables(*components, output);
    }
    return {};
}

}  // namespace ecsd::cli
