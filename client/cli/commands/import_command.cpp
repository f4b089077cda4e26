#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/import/importer.hpp"
#include "cli/import/interruption.hpp"
#include "cli/import/json_reader.hpp"
#include "cli/output/upsert_output.hpp"
#include "cli/remote_world.hpp"
#include "cli/sheet/sheet_reader.hpp"
#include "cli/terminal/progress.hpp"
#include "cli/terminal/wording.hpp"
#include "cli/upsert/upserter.hpp"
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

SheetOptions sheet_options(const Arguments& arguments) {
    SheetOptions options{.is_verbatim = arguments.verbatim};
    if (const auto& choice = arguments.decimal.index) {
        options.decimal_mark = *choice == 0 ? '.' : ',';
    }
    return options;
}

Result<ImportOptions> import_options(const Arguments& arguments, const Catalog& catalog) {
    const bool is_sheet = imports_sheet(arguments);
    ImportOptions options{
        .reader = is_sheet ? sheet_reader(sheet_options(arguments)) : read_json,
        .plan = {.keeps_given = arguments.upsert, .is_sheet = is_sheet},
        .dangling = arguments.copy || arguments.same_world ? Dangling::keep : Dangling::refuse,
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

Error nothing_imported(const Error& error) {
    return with_outcome(error, "Nothing was imported.");
}

void warn_of_no_entities(const InputFile& input) {
    print_message(fmt::format("warning: {} holds no entities", input.name()));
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

Result<void> import_file(InputFile& input, const ImportOptions& options, RemoteWorld& world,
                         Output& output) {
    const auto imported = import_entities(input, options, world.catalog, world.client);
    ECSD_TRY(imported);
    if (imported->count == 0) {
        warn_of_no_entities(input);
    }
    print_imported(*imported, options.is_copy, output);
    return {};
}

Result<std::optional<UpsertKey>> key_flag(const std::string& text, const PlanOptions& options,
                                          const Catalog& catalog) {
    if (text.empty()) {
        return std::optional<UpsertKey>{};
    }
    const auto key = find_key(catalog, text);
    if (!key) {
        return at_place("--key", key.error());
    }
    if (std::ranges::count(options.omitted, key->component->id) != 0) {
        return failure(ErrorCode::invalid_argument, "--omit leaves out the key {}",
                       key->rule->path);
    }
    return std::optional(*key);
}

Result<void> upsert_file(InputFile& input, const ImportOptions& options, const Arguments& arguments,
                         RemoteWorld& world, Output& output) {
    const auto key = key_flag(arguments.key, options.plan, world.catalog);
    ECSD_TRY(key);
    std::optional<Progress> progress(std::in_place);
    const auto plan = read_plan(input, options.reader, world.catalog, world.client.server().limits,
                                *progress, options.plan);
    ECSD_TRY(plan);
    const auto before_reading = [&] {
        announce_interruptions();
        progress->show("Comparing", plan->entities.size());
    };
    const auto before_commit = [&] {
        ignore_interruptions();
        progress->show("Committing", plan->entities.size());
    };
    const auto upserted = upsert_entities(*plan,
                                          {*key, options.dangling, arguments.same_world,
                                           arguments.dry_run, before_reading, before_commit},
                                          world.catalog, world.client);
    progress.reset();
    ECSD_TRY(upserted);
    if (plan->entities.empty()) {
        warn_of_no_entities(input);
    }
    if (arguments.dry_run) {
        print_differences(upserted->upsert, output);
    }
    if (upserted->refusal) {
        return *upserted->refusal;
    }
    print_upsert_counts(upserted->upsert.changes.counts, arguments.dry_run, output);
    return {};
}

Result<void> check_import_flags(const Arguments& arguments) {
    if (!arguments.name.empty() && !arguments.copy) {
        return failure(ErrorCode::invalid_argument, "--name needs --copy");
    }
    if ((arguments.decimal.index || arguments.verbatim) && !imports_sheet(arguments)) {
        return failure(
            ErrorCode::invalid_argument,
            "--decimal and --verbatim are for a sheet. If this is one, pass --format csv");
    }
    if (!arguments.upsert &&
        (arguments.dry_run || arguments.same_world || !arguments.key.empty())) {
        return failure(ErrorCode::invalid_argument, "{} needs --upsert",
                       arguments.dry_run      ? "--dry-run"
                       : arguments.same_world ? "--same-world"
                                              : "--key");
    }
    if (arguments.upsert && arguments.copy) {
        return failure(ErrorCode::invalid_argument,
                       "--copy always adds entities, so it cannot go with --upsert");
    }
    return {};
}

}  // namespace

Result<void> run_import(const Arguments& arguments, Output& output) {
    ECSD_TRY(check_import_flags(arguments));
    announce_interruptions();
    InputFile input(arguments.operands.front());
    ECSD_TRY(input.status());
    auto world = open_world(arguments);
    const auto options = world ? import_options(arguments, world->catalog) : world.error();
    if (!options) {
        return nothing_imported(options.error());
    }
    const auto done = arguments.upsert ? upsert_file(input, *options, arguments, *world, output)
                                       : import_file(input, *options, *world, output);
    if (done) {
        return {};
    }
    const Error& error = done.error();
    if (error.code == ErrorCode::outcome_unknown) {
        return with_outcome(error,
                            "The outcome is unknown: either all of the file was imported or none. "
                            "Check before importing it again.");
    }
    if (error.code == ErrorCode::schema_changed && !input.rewind()) {
        // With its own code, the command would be started again.
        return nothing_imported(failure(ErrorCode::definition_conflict,
                                        "the schema changed meanwhile, and {} cannot be read again",
                                        input.name()));
    }
    return nothing_imported(error);
}

}  // namespace ecsd::cli
