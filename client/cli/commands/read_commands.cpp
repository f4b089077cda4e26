#include <span>
#include <string>

#include <unistd.h>

#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/output/entity_output.hpp"
#include "cli/output/value_cell.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/progress.hpp"
#include "cli/terminal/wording.hpp"
#include "notation/entity_listing.hpp"

namespace ecsd::cli {

Result<void> run_get(const Arguments& arguments, Output& output) {
    const auto target = parse_target(arguments.operands.front());
    ECSD_TRY(target);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    Selection selection{.others = arguments.operands.size() == 1, .names = true, .ttls = true};
    const auto components =
        keys_with_ranges(std::span(arguments.operands).subspan(1), *client, selection.ranges);
    ECSD_TRY(components);
    selection.components = *components;

    auto batch = client->batch();
    const auto listing =
        EntityListing::fetch(batch, batch.get_raw(*target, selection, if_unable(arguments)));
    ECSD_TRY(listing);
    if (report_skipped(listing->skipped(), arguments, output)) {
        return {};
    }
    print_entities(*client, *listing, selection.others ? brief_cell_bytes : whole_cell, output);
    return {};
}

Result<void> run_query(const Arguments& arguments, Output& output) {
    const auto filter = filter_of(arguments);
    ECSD_TRY(filter);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto selection = selection_of(arguments, *client);
    ECSD_TRY(selection);

    const QueryOptions options{arguments.offset.value_or(0), arguments.limit};
    if (arguments.count) {
        const auto count = client->count(*filter, options);
        ECSD_TRY(count);
        output.line(std::to_string(*count));
        return {};
    }
    auto batch = client->batch();
    const auto listing = EntityListing::fetch(batch, batch.query_raw(*filter, *selection, options));
    ECSD_TRY(listing);
    print_entities(*client, *listing, brief_cell_bytes, output);
    if (!output.wants_json()) {
        output.line(fmt::format("({})", entity_count(listing->size())));
    }
    return {};
}

Result<void> run_export(const Arguments& arguments, Output& output) {
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    auto batch = client->batch();
    const auto listing = EntityListing::fetch(
        batch, batch.query_raw({}, {.others = true, .names = true, .ttls = true}));
    ECSD_TRY(listing);

    const auto generations = listing->generations();
    // On a terminal the lines themselves show progress.
    print_json_lines(*listing, output, Progress(::isatty(STDOUT_FILENO) == 0), [&](Entity entity) {
        return entity.generation != 0 && entity.slot < generations.size() &&
               generations[entity.slot] == entity.generation;
    });
    return {};
}

}  // namespace ecsd::cli
