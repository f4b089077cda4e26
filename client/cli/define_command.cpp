#include <vector>

#include <ecsd/flat_hash_set.hpp>

#include "commands.hpp"
#include "failure.hpp"
#include "json_object.hpp"
#include "name_match.hpp"
#include "remote_world.hpp"
#include "schema_reader.hpp"
#include "table.hpp"

namespace ecsd::cli {
namespace {

Result<std::vector<Declaration>> read_files(const Arguments& arguments) {
    std::vector<Declaration> all;
    for (const auto& path : arguments.operands) {
        const auto declarations = read_schema(path, arguments.include_folders);
        ECSD_TRY(declarations);
        if (declarations->empty()) {
            print_message(fmt::format("warning: {} declares no components", path));
        }
        all.insert(all.end(), declarations->begin(), declarations->end());
    }
    return all;
}

/// Defines in a copy of the server's catalog, which refuses what the server would, and lets the
/// refusal name a file and line. Gives each component once.
Result<std::vector<Catalog::Definition>> rehearse(const std::vector<Declaration>& declarations,
                                                  Catalog& catalog) {
    std::vector<Catalog::Definition> definitions;
    FlatHashSet<const Component*> seen;
    for (const auto& [component, place] : declarations) {
        const auto definition = catalog.define(component);
        if (!definition) {
            return failure(definition.error().code, "{}: {}. Nothing was defined.", place,
                           definition.error().message);
        }
        if (!seen.contains(definition->component)) {
            seen.insert(definition->component);
            definitions.push_back(*definition);
        }
    }
    return definitions;
}

void warn_of_shared_short_names(const std::vector<Catalog::Definition>& definitions,
                                const Catalog& catalog) {
    for (const auto& [component, added] : definitions) {
        if (added && component->short_name.empty()) {
            const auto short_name = without_namespace(component->name);
            print_message(fmt::format("warning: {} already means {}, so write {} in full",
                                      short_name, catalog.try_find(short_name)->name,
                                      component->name));
        }
    }
}

void print(const std::vector<Catalog::Definition>& definitions, bool dry_run, Output& output) {
    Table table({"COMPONENT", "STATUS"});
    for (const auto& [component, added] : definitions) {
        if (output.wants_json()) {
            output.line(JsonObject{}.text("name", component->name).boolean("new", added).finish());
        } else {
            const auto* news = dry_run ? "would be added" : "added";
            table.add({component->name, added ? news : "unchanged"});
        }
    }
    table.print(output);
}

}  // namespace

Result<void> run_define(const Arguments& arguments, Output& output) {
    const auto declarations = read_files(arguments);
    ECSD_TRY(declarations);
    auto world = open_world(arguments);
    ECSD_TRY(world);
    const auto definitions = rehearse(*declarations, world->catalog);
    ECSD_TRY(definitions);
    if (!arguments.dry_run) {
        std::vector<Component> components;
        for (const auto& definition : *definitions) {
            components.push_back(*definition.component);
        }
        ECSD_TRY(world->client.define(components));
    }
    warn_of_shared_short_names(*definitions, world->catalog);
    print(*definitions, arguments.dry_run, output);
    return {};
}

}  // namespace ecsd::cli
