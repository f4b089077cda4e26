#include "commands/actions/migration_report.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/failure.hpp"
#include "commands/actions/references.hpp"
#include "world/transaction/converted_values.hpp"

namespace ecsd::commands {
namespace {

void note_lossy_entity(SchemaChange& change, Entity entity) {
    if (change.lossy_entities++ == 0 || entity.slot < change.first_lossy_entity.slot) {
        change.first_lossy_entity = entity;
    }
}

Result<void> count_lossy_entities(Context& context, const MigrationPlan::Step& step,
                                  SchemaChange& change) {
    const auto& world = context.world;
    if (step.to && step.from->layout && !step.conversion->may_lose()) {
        return {};
    }
    const auto owners = world.owners(step.from->id);
    if (!step.to) {
        std::ranges::for_each(owners, [&](Entity entity) { note_lossy_entity(change, entity); });
        change.loss = owners.empty() ? "" : "the whole component";
        return {};
    }
    world::ConvertedValues converter(world, *step.from, *step.to, *step.conversion);
    for (std::span<const Entity> rest = owners; !rest.empty();) {
        const auto batch = converter.convert(rest);
        ECSD_TRY(batch);
        context.work.spend(converter.values().data.size() / 8);
        for (std::size_t i = 0; i < batch->size(); ++i) {
            if (converter.losses()[i] != 0) {
                note_lossy_entity(change, rest[i]);
            }
        }
        rest = rest.subspan(batch->size());
    }
    if (change.lossy_entities > 0) {
        change.loss = *converter.convert(change.first_lossy_entity);
    }
    return {};
}

/// How to say that what a component loses has only been renamed, as further sentences.
std::string rename_suggestions(const MigrationPlan& plan, std::string_view component) {
    constexpr std::size_t max_suggestions = 3;
    std::string text;
    for (const auto& step : plan.steps) {
        if (step.to && step.to->name == component) {
            const std::span all = step.conversion->suggestions();
            for (const auto& suggestion : all.first(std::min(all.size(), max_suggestions))) {
                text += ". " + suggestion;
            }
        }
    }
    return text;
}

}  // namespace

Result<std::vector<SchemaChange>> assess(Context& context, const MigrationPlan& plan,
                                         std::span<const Component> given,
                                         std::span<const UnsortedDocuments> unsorted,
                                         std::span<const StaleReferences> stale) {
    std::vector<SchemaChange> changes;
    for (const auto& step : plan.steps) {
        const auto entities = step.disturbs() ? context.world.count(step.from->id) : 0;
        context.work.spend(entities);
        if (!step.to) {
            changes.push_back({step.from->name, "undefine it", entities});
        } else {
            for (const auto& text : step.conversion->changes()) {
                changes.push_back({step.to->name, text, entities});
            }
        }
        if (entities > 0) {
            ECSD_TRY(count_lossy_entities(context, step, changes.back()));
        }
    }
    for (const StaleReferences& references : stale) {
        const auto count = references.holders.size();
        changes.push_back({references.component->name,
                           fmt::format("clear the stale references in {}", references.rule.path),
                           count, count, references.holders.front(),
                           fmt::format("{} points at {}, which is not alive, and would be cleared",
                                       references.rule.path, to_string(references.first_target))});
    }
    for (const auto& [component, owners] : unsorted) {
        changes.push_back({context.world.catalog()[component].name,
                           "sort the stored vectors by their keys", owners.size()});
    }
    for (const auto& [name, component, loss] : plan.template_losses) {
        changes.push_back({.component = name,
                           .text = fmt::format("convert its value of {}", component),
                           .loss = fmt::format("{}.{}", component, loss)});
    }
    for (const auto place : plan.added) {
        changes.push_back({given[place].name, "define it"});
    }
    return changes;
}

void write_plan(ReplyWriter& reply, std::span<const SchemaChange> changes) {
    constexpr std::size_t change_overhead_bytes = 128;
    auto count = changes.size();
    do {
        std::size_t taken = 0;
        std::size_t bytes = 0;
        for (; taken < changes.size() && bytes < ReplyWriter::part_bytes; ++taken) {
            const SchemaChange& change = changes[taken];
            bytes += change_overhead_bytes + change.component.size() + change.text.size() +
                     change.loss.size();
        }
        auto& builder = reply.prepare(bytes).builder();
        std::vector<flatbuffers::Offset<wire::SchemaChange>> tables;
        for (const SchemaChange& change : changes.first(taken)) {
            const wire::Handle first_lossy{change.first_lossy_entity.slot,
                                           change.first_lossy_entity.generation};
            tables.push_back(wire::CreateSchemaChangeDirect(
                builder, change.component.c_str(), change.text.c_str(), change.entities,
                change.lossy_entities, &first_lossy, change.loss.c_str()));
        }
        reply.add(std::exchange(count, 0), wire::CreatePlanDirect(builder, &tables));
        changes = changes.subspan(taken);
    } while (!changes.empty());
}

Result<void> check_lossless(const Context& context, const MigrationPlan& plan,
                            std::span<const SchemaChange> changes) {
    const auto lossy = std::ranges::find_if(
        changes, [](const SchemaChange& change) { return change.lossy_entities > 0; });
    const auto refusal = [&](std::string_view loser, std::string_view component,
                             std::string_view loss, std::uint64_t others) {
        return failure(ErrorCode::data_loss,
                       "{} would lose data in {} ({}){}; to accept that, pass --allow-loss{}",
                       loser, component, loss,
                       others > 0 ? fmt::format(", and so would {} more", others) : "",
                       rename_suggestions(plan, component));
    };
    if (lossy != changes.end()) {
        return refusal(entity_label(context, lossy->first_lossy_entity), lossy->component,
                       lossy->loss, lossy->lossy_entities - 1);
    }
    if (!plan.template_losses.empty()) {
        const auto& [name, component, loss] = plan.template_losses.front();
        return refusal("the template " + name, component, loss, 0);
    }
    return {};
}

}  // namespace ecsd::commands
