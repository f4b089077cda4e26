#include "cli/import/importer.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "cli/import/block_writer.hpp"
#include "cli/import/interruption.hpp"
#include "cli/import/refusals.hpp"
#include "cli/terminal/progress.hpp"
#include "cli/terminal/wording.hpp"

namespace ecsd::cli {
namespace {

/// The spawn of the file's first entity, if there is one.
using FirstSpawn = std::optional<Promised<std::vector<Entity>>>;

/// Sends all but the final frame. On the way it frees the columns that `locate_refusal` does not
/// need.
Result<FirstSpawn> stage(Batch& batch, ImportPlan& plan, const Catalog& catalog,
                         Progress& progress) {
    BlockWriter writer(batch, plan);
    FirstSpawn first;
    std::uint64_t sent = 0;
    for (auto& block : plan.blocks) {
        const auto spawned = writer.spawn(block);
        first = first.value_or(spawned);
        sent += block.count;
        std::erase_if(block.columns, [&](const ImportPlan::Values& values) {
            return catalog.rules(values.component->id).fields.empty();
        });
        block = {.recipe = block.recipe, .columns = std::move(block.columns)};
        ECSD_TRY(writer.stage_if_large());
        progress.show("Sending", sent, sent, plan.entities.size());
    }
    ECSD_TRY(batch.stage());
    return first;
}

void name_only_the_first(ImportPlan& plan, const std::string& name) {
    plan.name_index = {};
    plan.names.clear();
    for (auto& block : plan.blocks) {
        block.names.clear();
    }
    if (!name.empty() && !plan.blocks.empty()) {
        plan.names.push_back({name, 0});
        plan.blocks.front().names = {0};
    }
}

Result<ImportPlan> prepare(InputFile& input, const ImportOptions& options, const Catalog& catalog,
                           Client& client, Batch& batch, Progress& progress) {
    auto plan =
        read_plan(input, options.reader, catalog, client.server().limits, progress, options.plan);
    ECSD_TRY(plan);
    ECSD_TRY(plan->check_titles([](auto /*entity*/) { return true; }));
    progress.show("Linking", plan->entities.size());
    const auto named_in_world = link_references(*plan, options.dangling, client);
    ECSD_TRY(named_in_world);
    plan->entity_by_handle = {};
    if (options.is_copy) {
        name_only_the_first(*plan, options.name);
    }
    batch.expect(*named_in_world);
    return plan;
}

}  // namespace

Result<Imported> import_entities(InputFile& input, const ImportOptions& options,
                                 const Catalog& catalog, Client& client) {
    Progress progress;
    auto batch = client.batch();
    auto plan = prepare(input, options, catalog, client, batch, progress);
    const auto first = plan ? stage(batch, *plan, catalog, progress) : plan.error();
    ECSD_TRY(first);
    progress.show("Committing", plan->entities.size());
    ignore_interruptions();
    const auto reply = batch.execute();
    if (reply) {
        return Imported{plan->entities.size(), *first ? (*reply)[**first].front() : Entity{}};
    }
    if (reply.error().code == ErrorCode::outcome_unknown) {
        return reply.error();
    }
    auto refusal = locate_refusal(reply.error(), *plan, catalog, client);
    if (refusal.code == ErrorCode::name_taken && !options.is_copy) {
        refusal =
            with_outcome(refusal,
                         "Pass --upsert to update the entities that have these names, or --copy to "
                         "import them again without their names.");
    }
    return refusal;
}

}  // namespace ecsd::cli
