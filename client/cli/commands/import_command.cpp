#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/import/importer.hpp"
#include "cli/import/interruption.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"

namespace ecsd::cli {

Result<void> run_import(const Arguments& arguments, Output& output) {
    announce_interruptions();
    InputFile input(arguments.operands.front());
    ECSD_TRY(input.status());
    auto world = open_world(arguments);
    if (!world) {
        return nothing_imported(world.error());
    }
    const auto& choice = arguments.dangling.index;
    const auto dangling = choice ? static_cast<Dangling>(*choice) : Dangling::refuse;
    const auto count = import_entities(input, dangling, world->catalog, world->client);
    if (!count && count.error().code == ErrorCode::schema_changed && !input.rewind()) {
        // With its own code, the command would be started again.
        return nothing_imported(failure(ErrorCode::definition_conflict,
                                        "the schema changed meanwhile, and {} cannot be read again",
                                        input.name()));
    }
    ECSD_TRY(count);
    if (*count == 0) {
        print_message(fmt::format("warning: {} holds no entities", input.name()));
    }
    output.line(output.wants_json() ? JsonObject{}.number("imported", *count).finish()
                                    : fmt::format("Imported {}.", entity_count(*count)));
    return {};
}

}  // namespace ecsd::cli
