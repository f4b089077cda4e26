#include "cli/import/importer.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/import/interruption.hpp"
#include "cli/import/plan_reader.hpp"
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

void push_held_back(Batch& batch, Entity entity, const ImportPlan::Values& values,
                    const ComponentKey& key, std::size_t block_bytes) {
    const std::size_t size = values.component->element.size();
    const auto piece_bytes = std::max(block_bytes - block_bytes % size, size);
    auto rest = std::span(values.data).subspan(values.offsets.back());
    while (!rest.empty()) {
        const auto piece = rest.first(std::min(rest.size(), piece_bytes));
        batch.push_raw(entity, Column::all(key, piece));
        rest = rest.subspan(piece.size());
    }
}

void add_spawn(Batch& batch, const ImportPlan& plan, ImportPlan::Block& block, KeyCache& keys) {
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
    for (const auto& values : block.columns) {
        if (values.component->kind == ComponentKind::collection) {
            push_held_back(batch, spawned.pending(block.count - 1), values,
                           key_of(*values.component, keys), plan.block_bytes);
        }
    }
}

/// Sends all but the final frame, and frees the plan's columns on the way.
Result<void> stage(Batch& batch, ImportPlan& plan, Progress& progress) {
    KeyCache keys;
    std::uint64_t sent = 0;
    for (auto& block : plan.blocks) {
        add_spawn(batch, plan, block, keys);
        sent += block.count;
        block = {};
        if (batch.unsent_bytes() >= staged_bytes) {
            ECSD_TRY(batch.stage());
            progress.show("Sending", sent, sent, plan.entities.size());
        }
    }
    return batch.stage();
}

/// The server names what is taken, but only the plan knows its line.
Error locate_taken_name(const Error& refusal, const ImportPlan& plan, Client& client) {
    static constexpr std::size_t names_per_request = 16'384;
    std::vector<const ImportPlan::Name*> owned;
    for (const auto& name : plan.names) {
        if (name.entity != ImportPlan::none) {
            owned.push_back(&name);
        }
    }
    std::ranges::sort(owned, {}, &ImportPlan::Name::entity);
    for (std::size_t first = 0; first < owned.size(); first += names_per_request) {
        std::vector<std::string_view> names;
        for (auto i = first; i < std::min(first + names_per_request, owned.size()); ++i) {
            names.emplace_back(owned[i]->text);
        }
        const auto holders = look_up_names(client, names);
        for (std::size_t i = 0; holders && i < names.size(); ++i) {
            if (const Entity holder = (*holders)[i]) {
                return plan.error_at(
                    owned[first + i]->entity,
                    failure(refusal.code, "the name {} is taken by {} in the world",
                            in_quotes(names[i]), to_string(holder)));
            }
        }
    }
    return refusal;
}

Result<ImportPlan> prepare(InputFile& input, Dangling dangling, const Catalog& catalog,
                           Client& client, Batch& batch, Progress& progress) {
    auto plan = read_plan(input, catalog, client.server().limits, progress);
    ECSD_TRY(plan);
    progress.show("Linking", plan->entities.size());
    const auto named_in_world = link_references(*plan, dangling, client);
    ECSD_TRY(named_in_world);
    plan->entity_by_handle = {};
    batch.expect(*named_in_world);
    ECSD_TRY(stage(batch, *plan, progress));
    return plan;
}

}  // namespace

Result<std::uint64_t> import_entities(InputFile& input, Dangling dangling, const Catalog& catalog,
                                      Client& client) {
    Progress progress;
    auto batch = client.batch();
    const auto plan = prepare(input, dangling, catalog, client, batch, progress);
    if (!plan) {
        return nothing_imported(plan.error());
    }
    progress.show("Committing", plan->entities.size());
    ignore_interruptions();
    const auto reply = batch.execute();
    if (reply) {
        return std::uint64_t{plan->entities.size()};
    }
    const auto& error = reply.error();
    if (error.code == ErrorCode::outcome_unknown) {
        return with_outcome(error,
                            "The outcome is unknown: either all of the file was imported or none. "
                            "Check before importing it again.");
    }
    return nothing_imported(
        error.code == ErrorCode::name_taken ? locate_taken_name(error, *plan, client) : error);
}

Error nothing_imported(Error error) {
    return with_outcome(std::move(error), "Nothing was imported.");
}

}  // namespace ecsd::cli
