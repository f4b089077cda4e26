#include <vector>

#include "commands.hpp"
#include "failure.hpp"
#include "json_object.hpp"
#include "name_match.hpp"
#include "rehearsal.hpp"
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

void warn_of_shared_short_names(const Rehearsal& rehearsal) {
    for (const auto& [component, outcome] : rehearsal.steps) {
        if (outcome == Rehearsal::Outcome::added && component->short_name.empty()) {
            const auto short_name = without_namespace(component->name);
            print_message(fmt::format("warning: {} already means {}, so write {} in full",
                                      short_name, rehearsal.catalog.try_find(short_name)->name,
                                      component->name));
        }
    }
}

void print(const Rehearsal& rehearsal, bool dry_run, Output& output) {
    Table table({"COMPONENT", "STATUS"});
    for (const auto& [component, outcome] : rehearsal.steps) {
        const bool added = outcome == Rehearsal::Outcome::added;
        const bool replaced = outcome == Rehearsal::Outcome::replaced;
        if (output.wants_json()) {
            JsonObject object;
            object.text("name", component->name).boolean("new", added);
            output.line((replaced ? object.boolean("replaced", true) : object).finish());
        } else if (added || replaced) {
            table.add({component->name, fmt::format("{}{}", dry_run ? "would be " : "",
                                                    added ? "added" : "replaced")});
        } else {
            table.add({component->name, "unchanged"});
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
    const auto rehearsal = rehearse(world->catalog, *declarations);
    if (!rehearsal) {
        const auto& message = rehearsal.error().message;
        const bool ended = message.ends_with('.') || message.ends_with('?');
        return failure(rehearsal.error().code, "{}{} Nothing was defined.", message,
                       ended ? "" : ".");
    }
    if (!arguments.dry_run) {
        std::vector<Component> components;
        for (const auto& step : rehearsal->steps) {
            components.push_back(*step.component);
        }
        ECSD_TRY(world->client.define(components));
    }
    warn_of_shared_short_names(*rehearsal);
    print(*rehearsal, arguments.dry_run, output);
    return {};
}

}  // namespace ecsd::cli
