#include <algorithm>
#include <utility>
#include <vector>

#include <ecsd/flat_hash_set.hpp>

#include "base/failure.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/migration_report.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/templates.hpp"
#include "commands/actions/unsorted_documents.hpp"
#include "commands/rights/schema_permission.hpp"
#include "commands/rules/new_rules.hpp"
#include "migration/kept_attributes.hpp"
#include "spelling/reserved_names.hpp"
#include "types/description.hpp"
#include "types/description_codec.hpp"

namespace ecsd::commands {
namespace {

/// Comparing a description costs about as much as visiting this many rows.
constexpr std::size_t work_per_component = 10'000;

using WireComponents = flatbuffers::Vector<flatbuffers::Offset<wire::Component>>;

Result<std::vector<Component>> read_definitions(Context& context, const WireComponents* tables) {
    std::vector<Component> given;
    for (const auto* table : elements(tables)) {
        auto component = decode_description(*table);
        ECSD_TRY(component);
        context.decoded_bytes.spend(description_bytes(*component));
        ECSD_TRY(check_unreserved(*component));
        given.push_back(std::move(*component));
    }
    ECSD_TRY(check_given(context, given));
    ECSD_TRY(attempt_discreetly(context, context.world.catalog(), [&](const Catalog& catalog) {
        return keep_attributes(catalog, given);
    }));
    return given;
}

Result<std::vector<const Component*>> find_by_names(Context& context,
                                                    const wire::Strings* strings) {
    const auto names = read_strings(context, strings);
    ECSD_TRY(names);
    std::vector<const Component*> components;
    for (std::size_t i = 0; i < names->size(); ++i) {
        const auto component = context.sight.catalog().find((*names)[i]);
        ECSD_TRY(component);
        components.push_back(*component);
    }
    return components;
}

// A program may define its schema on every start, so that costs nothing for the rest of the
// catalog.
Result<MigrationPlan> plan_as_given(Context& context, std::span<const Component> given,
                                    std::span<const Component* const> undefined) {
    const Catalog& catalog = context.world.catalog();
    const auto changes_nothing = [&](const Component& component) {
        return catalog.agrees_with(component) &&
               (component.was.empty() || catalog.try_find(component.was) == nullptr);
    };
    if (!undefined.empty() || !std::ranges::all_of(given, changes_nothing)) {
        context.work.spend(catalog.size() * work_per_component);
        return attempt_discreetly(context, catalog, [&](const Catalog& known) {
            std::vector<const Component*> own(undefined.size());
            std::ranges::transform(undefined, own.begin(),
                                   [&](const Component* one) { return &known[one->id]; });
            return MigrationPlan::make(known, given, own);
        });
    }
    MigrationPlan plan;
    FlatHashSet<std::string_view> seen;
    for (std::size_t place = 0; place < given.size(); ++place) {
        const auto* old = catalog.try_find(given[place].name);
        if ((old == nullptr || old->name != given[place].name) &&
            !seen.contains(given[place].name)) {
            seen.insert(given[place].name);
            plan.added.push_back(place);
        }
    }
    return plan;
}

/// Normalises the given templates first. Their values are in the layouts that the plan leads to,
/// also for components that are not given and only follow.
Result<MigrationPlan> plan_for(Context& context, std::vector<Component>& given,
                               std::span<const Component* const> undefined) {
    const auto is_template = [](const Component& component) { return component.recipe != nullptr; };
    const auto changes_types = [&](const Component& component) {
        return !component.recipe &&
               (!component.was.empty() || !context.world.catalog().agrees_with(component));
    };
    const std::size_t count = given.size();
    if (std::ranges::any_of(given, is_template) && std::ranges::any_of(given, changes_types)) {
        const auto draft = plan_as_given(context, given, undefined);
        ECSD_TRY(draft);
        ECSD_TRY(check_planned(context, *draft, given));
        for (const auto& step : draft->steps) {
            if (step.to && !step.to->recipe) {
                given.push_back(*step.to);
            }
        }
    }
    ECSD_TRY(normalise_templates(context, given));
    given.resize(count);
    auto plan = plan_as_given(context, given, undefined);
    if (plan) {
        ECSD_TRY(check_planned(context, *plan, given));
    }
    return plan;
}

bool bears_on_templates(const MigrationPlan& plan, std::span<const Component> given) {
    return !plan.steps.empty() || std::ranges::any_of(plan.added, [&](std::size_t place) {
        return given[place].recipe != nullptr;
    });
}

/// Meets the refusals that `carry_out` would, on a copy of the catalog.
Result<void> rehearse(Context& context, const MigrationPlan& plan,
                      std::span<const Component> given) {
    context.work.spend(context.world.catalog().size() * work_per_component);
    return attempt_discreetly(context, context.world.catalog(),
                              [&](const Catalog& known) -> Result<void> {
                                  auto catalog = plan.applied_to(known);
                                  ECSD_TRY(catalog);
                                  for (const Component& component : given) {
                                      ECSD_TRY(catalog->define(component));
                                  }
                                  return check_templates(*catalog, context.work);
                              });
}

/// Returns what the given components have become.
Result<std::vector<const Component*>> carry_out(Context& context, const MigrationPlan& plan,
                                                std::span<const Component> given) {
    // The refusals below could quote what is hidden.
    if (context.sight.hides_components() && plan.steps.size() + plan.added.size() > 0) {
        ECSD_TRY(rehearse(context, plan, given));
    }
    if (!plan.steps.empty()) {
        std::vector<world::Redefinition> changes;
        changes.reserve(plan.steps.size());
        for (const auto& step : plan.steps) {
            changes.push_back({step.from->id, step.to});
        }
        ECSD_TRY(context.transaction.redefine(std::move(changes), plan.id_bound));
    }
    std::vector<const Component*> components;
    for (const Component& component : given) {
        const auto definition = context.transaction.define(component);
        ECSD_TRY(definition);
        components.push_back(definition->component);
    }
    if (bears_on_templates(plan, given)) {
        ECSD_TRY(check_templates(context.world.catalog(), context.work));
    }
    return components;
}

Result<void> run_migration(Context& context, const wire::Migrate& command) {
    auto given = read_definitions(context, command.components());
    ECSD_TRY(given);
    const auto undefined = find_by_names(context, command.undefine());
    ECSD_TRY(undefined);
    const auto plan = plan_for(context, *given, *undefined);
    ECSD_TRY(plan);
    const auto unsorted = find_unsorted(context, *plan, *given);
    const auto stale = check_new_rules(context, *plan);
    ECSD_TRY(stale);
    const auto changes = assess(context, *plan, *given, unsorted, *stale);
    ECSD_TRY(changes);
    write_plan(context.reply, *changes);
    if (command.dry_run()) {
        return rehearse(context, *plan, *given);
    }
    if (!command.allow_loss()) {
        ECSD_TRY(check_lossless(context, *plan, *changes));
    }
    const auto defined = carry_out(context, *plan, *given);
    ECSD_TRY(defined);
    for (const StaleReferences& references : *stale) {
        references.clear(context);
    }
    for (const auto& documents : unsorted) {
        sort_documents(context, documents);
    }
    write_descriptions(context.reply, *defined, 0);
    return {};
}

}  // namespace

void write_descriptions(ReplyWriter& reply, std::span<const Component* const> components,
                        std::uint64_t count) {
    do {
        std::size_t taken = 0;
        std::size_t bytes = 0;
        for (; taken < components.size() && bytes < ReplyWriter::part_bytes; ++taken) {
            bytes += description_bytes(*components[taken]);
        }
        auto& builder = reply.prepare(bytes).builder();
        std::vector<flatbuffers::Offset<wire::Component>> tables;
        for (const auto* component : components.first(taken)) {
            tables.push_back(encode_description(builder, *component));
        }
        reply.add(std::exchange(count, 0), wire::CreateDescriptionsDirect(builder, &tables));
        components = components.subspan(taken);
    } while (!components.empty());
}

Result<void> run(Context& context, const wire::Define& command) {
    auto given = read_definitions(context, command.components());
    ECSD_TRY(given);
    const auto plan = plan_for(context, *given, {});
    ECSD_TRY(plan);
    ECSD_TRY(plan->check_undisturbing());
    const auto defined = carry_out(context, *plan, *given);
    ECSD_TRY(defined);
    write_descriptions(context.reply, *defined, plan->steps.size() + plan->added.size());
    return {};
}

Result<void> run(Context& context, const wire::Migrate& command) {
    return context.patience.excuse_once([&] { return run_migration(context, command); });
}

Result<void> run(Context& context, const wire::Describe& command) {
    auto components = find_by_names(context, command.names());
    ECSD_TRY(components);
    if (components->empty()) {
        *components = context.sight.catalog().all();
    }
    write_descriptions(context.reply, *components, components->size());
    return {};
}

}  // namespace ecsd::commands
