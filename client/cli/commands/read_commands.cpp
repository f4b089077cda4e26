#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <unistd.h>

#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/output/entity_output.hpp"
#include "cli/output/entity_tree.hpp"
#include "cli/output/group_output.hpp"
#include "cli/output/value_cell.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/progress.hpp"
#include "cli/terminal/wording.hpp"
#include "notation/entity_listing.hpp"
#include "sheet/csv_writer.hpp"

namespace ecsd::cli {
namespace {

/// Each slot's generation, or 0 where the rows have no entity.
std::vector<std::uint32_t> generations_of(const RawRows& rows) {
    std::vector<std::uint32_t> by_slot;
    for (const auto& chunk : rows.chunks) {
        for (const Entity entity : chunk.entities) {
            if (entity.slot >= by_slot.size()) {
                by_slot.resize(std::size_t{entity.slot} + 1);
            }
            by_slot[entity.slot] = entity.generation;
        }
    }
    return by_slot;
}

void print_count(std::uint64_t count, Output& output) {
    if (output.wants_csv()) {
        auto out = output.csv_writer();
        out.text("count");
        out.end_row();
    }
    output.line(std::to_string(count));
}

}  // namespace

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
    if (output.wants_csv() && !selection->ranges.empty()) {
        // An upsert of the sheet would take the part for the whole.
        return failure(ErrorCode::invalid_argument,
                       "--format csv gives whole collections, so --show takes no range");
    }

    const QueryOptions options{arguments.offset.value_or(0), arguments.limit, arguments.order_by};
    if (arguments.explain) {
        // A count sorts nothing.
        const auto explanation = client->explain(
            *filter, arguments.count ? QueryOptions{options.offset, options.limit} : options);
        ECSD_TRY(explanation);
        print_explanation(*explanation, output);
        return {};
    }
    if (arguments.count) {
        const auto count = client->count(*filter, options);
        ECSD_TRY(count);
        print_count(*count, output);
        return {};
    }
    auto batch = client->batch();
    const auto listing = EntityListing::fetch(batch, batch.query_raw(*filter, *selection, options));
    ECSD_TRY(listing);
    if (output.wants_csv()) {
        return print_sheet(*listing, arguments.show.empty() ? arguments.with : arguments.show,
                           output, Progress(false));
    }
    print_entities(*client, *listing, brief_cell_bytes, output);
    if (!output.wants_json()) {
        output.line(fmt::format("({})", entity_count(listing->size())));
    }
    return {};
}

Result<void> run_aggregate(const Arguments& arguments, Output& output) {
    const auto filter = filter_of(arguments);
    ECSD_TRY(filter);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    if (arguments.explain) {
        const auto explanation =
            client->explain_aggregate(*filter, arguments.operands, arguments.by);
        ECSD_TRY(explanation);
        print_explanation(*explanation, output);
        return {};
    }
    const auto groups = client->aggregate(*filter, arguments.operands, arguments.by);
    ECSD_TRY(groups);
    print_groups(*client, *groups, output);
    return {};
}

Result<void> run_tree(const Arguments& arguments, Output& output) {
    const auto target = parse_target(arguments.operands.front());
    ECSD_TRY(target);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    auto batch = client->batch();
    const auto listing = EntityListing::fetch(
        batch, batch.get_with_dependents_raw(*target, {.others = true, .names = true}));
    ECSD_TRY(listing);
    ECSD_TRY(print_tree(*listing, output));
    if (!output.wants_json()) {
        output.line(fmt::format("({})", entity_count(listing->size())));
    }
    return {};
}

Result<void> run_export(const Arguments& arguments, Output& output) {
    std::optional<Target> root;
    if (!arguments.operands.empty()) {
        if (has_filter(arguments)) {
            return failure(ErrorCode::invalid_argument,
                           "give either ENTITY or --with, --without and --where");
        }
        const auto target = parse_target(arguments.operands.front());
        ECSD_TRY(target);
        root = *target;
    }
    const auto filter = filter_of(arguments);
    ECSD_TRY(filter);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    auto batch = client->batch();
    const Selection whole{.others = true, .names = true, .ttls = true};
    const auto rows =
        root ? batch.get_with_dependents_raw(*root, whole) : batch.query_raw(*filter, whole);
    // A reference to an entity that is left out is not stale.
    const auto living = root || has_filter(arguments) ? batch.query_raw({}, {}) : rows;
    const auto descriptions = batch.describe();
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    const auto listing = EntityListing::of((*reply)[rows], (*reply)[descriptions]);
    ECSD_TRY(listing);

    const auto generations = generations_of((*reply)[living]);
    const auto is_alive = [&](Entity entity) {
        return entity.generation != 0 && entity.slot < generations.size() &&
               generations[entity.slot] == entity.generation;
    };
    // On a terminal the lines themselves show progress.
    const bool shows_progress = ::isatty(STDOUT_FILENO) == 0;
    if (output.wants_csv()) {
        return print_sheet(*listing, arguments.with, output, Progress(shows_progress), is_alive);
    }
    print_json_lines(*listing, output, Progress(shows_progress), is_alive);
    return {};
}

}  // namespace ecsd::cli
