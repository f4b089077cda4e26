#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/formulas.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"
#include "commands/rules/breaches.hpp"
#include "query/drafted_update.hpp"
#include "query/planner/needs.hpp"
#include "query/planner/update_plan.hpp"
#include "records/formulas/expression_codec.hpp"
#include "records/scratch.hpp"
#include "types/parameters.hpp"

namespace ecsd::commands {
namespace {

bool names_sampled_value(const Catalog& catalog, query::Nodes nodes) {
    return std::ranges::any_of(nodes, [&](const query::Node& node) {
        return node.reads_component() && node.op != query::Op::has &&
               catalog.is_sampled(node.component);
    });
}

/// Whether the journal can keep these as they are. If not, it keeps the values that change.
bool can_keep_formula(const Catalog& catalog, const records::Assignments& assignments,
                      query::Nodes condition = {}) {
    const auto can_keep = [&](query::Nodes nodes) {
        return records::can_be_stored(nodes) && !names_sampled_value(catalog, nodes);
    };
    return can_keep(assignments.trees) && can_keep(condition) &&
           std::ranges::all_of(assignments.parameters, [](const Parameter& parameter) {
               return value_count(parameter) <= records::max_stored_list;
           });
}

/// A sweep gives the journal no values. And only a draft sees a result before it is cut to fit its
/// field, which a bound has to.
bool can_sweep(const Catalog& catalog, query::Nodes assignments, bool keeps_formula) {
    const auto is_sampled = [&](ComponentId component) { return catalog.is_sampled(component); };
    return query::can_be_swept(assignments) &&
           !query::writes_bounded_integer(assignments, catalog) &&
           (keeps_formula ||
            std::ranges::all_of(query::components_written(assignments), is_sampled));
}

Result<void> refuse_if_cut(const Context& context, const std::optional<query::CutResult>& cut) {
    return cut ? out_of_bounds(context, *cut->rule, cut->entity, cut->exact) : Result<void>{};
}

Result<void> store_draft(Context& context, query::DraftedUpdate& update,
                         const records::Operation* formula) {
    context.transaction.store(update, formula);
    return refuse_if_cut(context, update.cut_result());
}

/// Pays for a sweep of `rows`, and says whether it may wait for the commit.
bool charge_for_sweep(Context& context, query::Nodes assignments, std::uint64_t rows) {
    const auto work = rows * query::cost_of(assignments);
    const bool waits_for_commit = context.is_last_command &&
                                  context.patience.lets_run_unwatched(work * Patience::work_weight);
    context.work.spend(work);
    return waits_for_commit;
}

Result<void> update_matches(Context& context, const wire::Filter& filter,
                            records::Assignments assignments) {
    auto spec = read_filter_spec(context, &filter);
    ECSD_TRY(spec);
    auto matches = records::Matches::of(spec->in(context.world, context.now), assignments.trees,
                                        context.world, context.work);
    auto count = matches.count;
    const bool keeps_formula =
        can_keep_formula(context.world.catalog(), assignments, spec->condition);
    const records::Operation formula =
        records::UpdateMatches{std::move(*spec), count, std::move(assignments)};
    const query::Nodes trees = std::get<records::UpdateMatches>(formula).assignments.trees;

    if (can_sweep(context.world.catalog(), trees, keeps_formula)) {
        const bool waits = charge_for_sweep(context, trees, count);
        context.transaction.sweep(formula, trees, std::move(matches.runs), waits);
    } else {
        const auto targets = matches.entities(context.world);
        query::DraftedUpdate update(context.setting(), trees, targets);
        records::Scratch scratch(context.world.memory());
        context.transaction.note_assigned(trees, scratch.without(targets, update.passed_over()));
        count -= update.passed_over().size();
        ECSD_TRY(store_draft(context, update, keeps_formula ? &formula : nullptr));
    }
    context.reply.add(count);
    return {};
}

/// Checks that each list has a value for each target, and drops those of the skipped.
Result<void> fit_lists(query::Expression& trees, const expressions::Passage& passage,
                       const Targets& targets) {
    for (query::Node& node : trees) {
        if (node.op != query::Op::per_target) {
            continue;
        }
        const auto& given = node.get<std::vector<query::Bits>>();
        if (given.size() != targets.named() * node.width) {
            return passage.at(
                node.span,
                failure(ErrorCode::invalid_argument, "{} has {} values, but there are {} targets",
                        passage[node.span], given.size() / node.width, targets.named()));
        }
        if (!targets.skipped().empty()) {
            std::vector<query::Bits> kept;
            targets.for_each_index([&](std::size_t index) {
                kept.insert(kept.end(), &given[index * node.width],
                            &given[index * node.width] + node.width);
            });
            node.detail = std::make_shared<const expressions::Detail>(std::move(kept));
        }
    }
    return {};
}

ErrorCode code_for(const world::World& world, const query::Absence& absence) {
    return world.entities().contains(absence.entity) ? ErrorCode::missing_component
                                                     : bad_handle_code(world, absence.entity);
}

Error absence_error(const Context& context, const expressions::Passage& passage, Entity target,
                    const query::Absence& absence) {
    const auto& world = context.world;
    const query::Node& read = *absence.node;
    std::string why;
    if (!world.entities().contains(absence.entity)) {
        why = bad_handle_error(context, absence.entity).message;
    } else if (read.reads_component() && !world.has(absence.entity.slot, read.component)) {
        why = fmt::format("{} has no {}", entity_label(context, absence.entity),
                          world.catalog()[read.component].name);
    } else {
        why = fmt::format("it is not set in {}", entity_label(context, absence.entity));
    }
    return passage.at(read.span,
                      failure(code_for(world, absence), "{} is absent for {}: {}",
                              in_quotes(passage[read.span]), entity_label(context, target), why));
}

Result<void> update_list(Context& context, const wire::Update& command,
                         const expressions::Passage& passage, records::Assignments assignments) {
    const auto needed = query::components_needed(assignments.trees);
    auto targets = Targets::resolve(context, target_of(command, needed));
    ECSD_TRY(targets);
    ECSD_TRY(fit_lists(assignments.trees, passage, *targets));
    const bool keeps_formula = can_keep_formula(context.world.catalog(), assignments);
    records::Operation formula = records::Update{targets->entities(), std::move(assignments)};
    auto& listed = std::get<records::Update>(formula);
    const query::Nodes trees = listed.assignments.trees;

    if (listed.entities.size() == 1 && keeps_formula && query::can_be_swept(trees)) {
        context.work.spend(query::cost_of(trees));
        ECSD_TRY(refuse_if_cut(
            context, context.transaction.update_row(formula, trees, listed.entities.front())));
    } else if (can_sweep(context.world.catalog(), trees, keeps_formula)) {
        const bool waits = charge_for_sweep(context, trees, listed.entities.size());
        context.transaction.sweep(formula, trees, world::runs_of(context.world, listed.entities),
                                  waits);
    } else {
        query::DraftedUpdate update(context.setting(), trees, listed.entities, true);
        if (!update.passed_over().empty() && !command.skip()) {
            return absence_error(context, passage, listed.entities[update.passed_over().front()],
                                 update.causes().front());
        }
        std::vector<ErrorCode> reasons;
        for (const query::Absence& absence : update.causes()) {
            reasons.push_back(code_for(context.world, absence));
        }
        targets->skip(update.passed_over(), reasons);
        listed.entities = targets->entities();
        context.transaction.note_assigned(trees, listed.entities);
        ECSD_TRY(store_draft(context, update, keeps_formula ? &formula : nullptr));
    }
    targets->report_skipped(context.reply);
    context.reply.add(targets->entities().size());
    return {};
}

}  // namespace

Result<void> run(Context& context, const wire::Update& command) {
    const auto* filter = command.target_as_Filter();
    const expressions::Passage passage{
        filter != nullptr ? Role::update_of_matches : Role::update_of_list,
        view(command.assignments())};
    auto trees = compile(context, passage);
    ECSD_TRY(trees);
    records::Assignments assignments{std::move(*trees), passage.text, context.parameters};
    return filter != nullptr ? update_matches(context, *filter, std::move(assignments))
                             : update_list(context, command, passage, std::move(assignments));
}

}  // namespace ecsd::commands
