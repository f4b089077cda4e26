// The parts of Execution that keep rules, and the migration that changes them.

#include <algorithm>
#include <string>
#include <utility>

#include "support/model/model_execution.hpp"
#include "support/model/model_rules.hpp"

namespace ecsd::model {

void Execution::unlink(const FieldRule& relation, const std::set<Entity>& lost,
                       bool takes_component) {
    const auto is_lost = [&](Entity target) { return lost.contains(target); };
    for (const auto& [holder, row] : world.entities) {
        if (std::ranges::none_of(relation.handles_in(row), is_lost)) {
            continue;
        }
        unlinked.emplace(relation.component, holder);
        if (takes_component) {
            edit(holder).values.erase(relation.component);
        } else {
            edit(holder) = relation.unlinked(row, lost);
        }
    }
}

void Execution::despawn_with_dependents(const Handles& roots) {
    const auto family = with_dependents(world, roots);
    for (const Entity entity : family) {
        const std::string name = edit(entity).name;
        world.names.erase(name);
        world.entities.erase(entity);
        world.gone.insert(entity);
        if (!std::ranges::binary_search(roots, entity)) {
            cascaded.insert(entity);
            cascaded_names[name] = name.empty() ? Entity{} : entity;
        }
    }
    for (const FieldRule& rule : rules_in(world)) {
        if (rule.policy == "clear" || rule.policy == "remove") {
            unlink(rule, family, rule.policy == "remove" && rule.kind == ComponentKind::value);
        }
    }
}

void Execution::judge_bounds() const {
    const auto rules = changed ? rules_in(world) : FieldRules{};
    for (const auto& [entity, before] : rows_before_) {
        const auto now = world.entities.find(entity);
        require(now == world.entities.end() || is_within_bounds(now->second, rules),
                ErrorCode::out_of_bounds);
    }
}

void Execution::judge_keys_and_relations() {
    const auto rules = changed ? rules_in(world) : FieldRules{};
    if (has_duplicate_key(world, rules)) {
        other_faults.insert(ErrorCode::duplicate_key);
    }
    for (const FieldRule& rule : rules) {
        for (const Entity target : stale_targets(world, rule)) {
            other_faults.insert(rule.policy == "refuse" && rows_before_.contains(target)
                                    ? ErrorCode::still_referenced
                                    : ErrorCode::dangling_reference);
        }
    }
    if (!other_faults.empty()) {
        require(false, *other_faults.begin());
    }
}

Answer run_migration(Execution& execution, const Migrate& command) {
    World& world = execution.world;
    const Component* known = world.component(command.component.name);
    Component next = command.component;
    next.short_name = known->short_name;
    next.id = known->id;
    next.revision = known->revision;
    const Answer answer{.descriptions = std::vector(command.dry_run ? 0 : 1, next)};
    if (same_definition(*known, next)) {
        return answer;
    }

    const auto id = static_cast<std::uint32_t>(next.id);
    const auto rules = rules_in(next, id);
    World trial{.entities = world.entities};
    bool loses_data = false;
    for (const FieldRule& rule : rules) {
        const auto stale = stale_targets(trial, rule);
        loses_data |= !stale.empty();
        Execution(trial, {}).unlink(rule, stale, false);
    }
    if (has_duplicate_key(trial, rules)) {
        execution.other_faults.insert(ErrorCode::duplicate_key);
    }
    for (const auto& [entity, row] : trial.entities) {
        require(is_within_bounds(row, rules), ErrorCode::out_of_bounds);
    }
    require(execution.other_faults.empty(), ErrorCode::duplicate_key);
    if (command.dry_run) {
        return answer;
    }

    require(!loses_data || command.allow_loss, ErrorCode::data_loss);
    world.components[id] = std::move(next);
    execution.changed = true;
    for (const FieldRule& rule : rules) {
        execution.unlink(rule, stale_targets(world, rule), false);
    }
    return answer;
}

}  // namespace ecsd::model
