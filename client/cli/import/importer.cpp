#include "cli/import/importer.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "cli/import/interruption.hpp"
#include "cli/import/refusals.hpp"
#include "cli/terminal/progress.hpp"
#include "cli/terminal/wording.hpp"

namespace ecsd::cli {
namespace {

/// How much of the request the client encodes before it sends.
constexpr std::size_t staged_bytes = mebibyte;

using KeyCache = FlatHashMap<const Component*, ComponentKey>;

ComponentKey key_of(const Component& component, KeyCache& keys) {
    return *keys.try_emplace(&component, component).first;
}

Column column_of(const ImportPlan::Values& values, const ComponentKey& key) {
    if (!values.component->is_variable()) {
        return values.component->layout ? Column::each(key, values.data) : Column::tag(key);
    }
    auto column =
        Column::each(key, std::span(values.data).first(values.offsets.back()), values.offsets);
    if (!values.capacities.empty()) {
        return std::move(column).with_capacities(values.capacities);
    }
    return column;
}

/// A collection can be larger than a frame, so the elements of a large one follow its spawn. Only
/// a block's last row can be large. Its column keeps them, after the last offset.
void hold_back_large(ImportPlan::Values& values, std::size_t block_bytes) {
    const Component& component = *values.component;
    if (component.kind == ComponentKind::collection) {
        const auto start = values.offsets.end()[-2];
        if (values.offsets.back() - start > block_bytes) {
            values.offsets.back() = start;
        }
    }
}

/// Leaves the column whole again.
void push_held_back(Batch& batch, Entity entity, ImportPlan::Values& values,
                    const ComponentKey& key, std::size_t block_bytes) {
    const std::size_t size = values.component->element.size();
    const auto piece_bytes = std::max(block_bytes - block_bytes % size, size);
    auto rest = std::span(values.data).subspan(values.offsets.back());
    while (!rest.empty()) {
        const auto piece = rest.first(std::min(rest.size(), piece_bytes));
        batch.push_raw(entity, Column::all(key, piece));
        rest = rest.subspan(piece.size());
    }
    values.offsets.back() = static_cast<std::uint32_t>(values.data.size());
}

Promised<std::vector<Entity>> add_spawn(Batch& batch, const ImportPlan& plan,
                                        ImportPlan::Block& block, KeyCache& keys) {
    std::vector<Column> columns;
    for (auto& values : block.columns) {
        hold_back_large(values, plan.block_bytes);
        columns.push_back(column_of(values, key_of(*values.component, keys)));
    }
    std::vector<std::string_view> names(block.names.empty() ? 0 : block.count);
    for (std::size_t row = 0; row < block.names.size(); ++row) {
        if (block.names[row] != ImportPlan::none) {
            names[row] = plan.names[block.names[row]].text;
        }
    }
    block.ttls.resize(block.ttls.empty() ? 0 : block.count);
    const auto ttls = block.ttls.empty() ? Ttls{} : Ttls{block.ttls};
    const auto spawned =
        block.recipe == nullptr
            ? batch.spawn(block.count, columns, names, ttls)
            : batch.spawn_from(key_of(*block.recipe, keys), block.count, columns, names, ttls);
    for (auto& values : block.columns) {
        if (values.component->kind == ComponentKind::collection) {
            push_held_back(batch, spawned.pending(block.count - 1), values,
                           key_of(*values.component, keys), plan.block_bytes);
        }
    }
    if (!block.lacked.empty()) {
        std::vector<ComponentKey> tags;
        for (const Component* tag : block.lacked) {
            tags.push_back(key_of(*tag, keys));
        }
        batch.remove_raw(SpawnRange{spawned.pending(0).slot, block.count}, tags);
    }
    return spawned;
}

/// The spawn of the file's first entity, if there is one.
using FirstSpawn = std::optional<Promised<std::vector<Entity>>>;

/// Sends all but the final frame. On the way it frees the columns that `locate_refusal` does not
/// need.
Result<FirstSpawn> stage(Batch& batch, ImportPlan& plan, const Catalog& catalog,
                         Progress& progress) {
    KeyCache keys;
    FirstSpawn first;
    std::uint64_t sent = 0;
    for (auto& block : plan.blocks) {
        const auto spawned = add_spawn(batch, plan, block, keys);
        first = first.value_or(spawned);
        sent += block.count;
        std::erase_if(block.columns, [&](const ImportPlan::Values& values) {
            return catalog.rules(values.component->id).fields.empty();
        });
        block = {.recipe = block.recipe, .columns = std::move(block.columns)};
        if (batch.unsent_bytes() >= staged_bytes) {
            ECSD_TRY(batch.stage());
            progress.show("Sending", sent, sent, plan.entities.size());
        }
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
    if (!first) {
        return nothing_imported(first.error());
    }
    progress.show("Committing", plan->entities.size());
    ignore_interruptions();
    const auto reply = batch.execute();
    if (reply) {
        return Imported{plan->entities.size(), *first ? (*reply)[**first].front() : Entity{}};
    }
    if (reply.error().code == ErrorCode::outcome_unknown) {
        return with_outcome(reply.error(),
                            "The outcome is unknown: either all of the file was imported or none. "
                            "Check before importing it again.");
    }
    auto refusal = locate_refusal(reply.error(), *plan, catalog, client);
    if (refusal.code == ErrorCode::name_taken && !options.is_copy) {
        refusal = with_outcome(refusal, "Pass --copy to import the entities without their names.");
    }
    return nothing_imported(refusal);
}

Error nothing_imported(Error error) {
    return with_outcome(std::move(error), "Nothing was imported.");
}

}  // namespace ecsd::cli
