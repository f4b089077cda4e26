#include <string>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/import/importer.hpp"
#include "cli/import/interruption.hpp"
#include "cli/import/json_reader.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"
#include "notation/operand_text.hpp"

namespace ecsd::cli {
namespace {

/// What `--format` says, or else the file's name.
bool imports_sheet(const Arguments& arguments) {
    if (const auto& choice = arguments.import_format.index) {
        return *choice == 0;
    }
    const auto path = lower_case(arguments.operands.front());
    return path.ends_with(".csv") || path.ends_with(".tsv");
}

Result<ImportOptions> import_options(const Arguments& arguments, const Catalog& catalog) {
    const bool is_sheet = imports_sheet(arguments);
    ImportOptions options{.reader = read_json,
                          .plan = {.is_sheet = is_sheet},
                          .dangling = arguments.copy ? Dangling::keep : Dangling::refuse,
                          .is_copy = arguments.copy,
                          .name = arguments.name};
    if (const auto& choice = arguments.dangling.index) {
        options.dangling = static_cast<Dangling>(*choice);
    }
    const auto omitted = component_names(arguments.omit);
    ECSD_TRY(omitted);
    for (const auto& name : *omitted) {
        const auto component = catalog.find(name);
        ECSD_TRY(component);
        options.plan.omitted.push_back((*component)->id);
    }
    return options;
}

void print_imported(const Imported& imported, bool is_copy, Output& output) {
    const bool shows_first = is_copy && imported.first;
    if (output.wants_json()) {
        JsonObject line;
        line.number("imported", imported.count);
        output.line((shows_first ? line.text("first", to_string(imported.first)) : line).finish());
    } else {
        output.line(
            fmt::format("Imported {}.{}", entity_count(imported.count),
                        shows_first ? " The first is " + to_string(imported.first) + '.' : ""));
    }
}

}  // namespace

Result<void> run_import(const Arguments& arguments, Output& output) {
    if (!arguments.name.empty() && !arguments.copy) {
        return failure(ErrorCode::invalid_argument, "--name needs --copy");
    }
    announce_interruptions();
    InputFile input(arguments.operands.front());
    ECSD_TRY(input.status());
    auto world = open_world(arguments);
    const auto options = world ? import_options(arguments, world->catalog) : world.error();
    if (!options) {
        return nothing_imported(options.error());
    }
    const auto imported = import_entities(input, *options, world->catalog, world->client);
    if (!imported && imported.error().code == ErrorCode::schema_changed && !input.rewind()) {
        // With its own code, the command would be started again.
        return nothing_imported(failure(ErrorCode::definition_conflict,
                                        "the schema changed meanwhile, and {} cannot be read again",
                                        input.name()));
    }
    ECSD_TRY(imported);
    if (imported->count == 0) {
        print_message(fmt::format("warning: {} holds no entities", input.name()));
    }
    print_imported(*imported, arguments.copy, output);
    return {};
}

}  // namespace ecsd::cli
