#include "support/model/model_execution.hpp"

#include <algorithm>
#include <utility>

#include "support/model/model_evaluation.hpp"

namespace ecsd::model {

Execution::Execution(World& changing, std::span<const Entity> issued)
    : world(changing),
      planned(issued),
      components_before_(changing.components),
      names_before_(changing.names) {}

const Component& Execution::described(Ref ref) const {
    require(ref.id < world.components.size(), ErrorCode::unknown_component);
    require(ref.revision == world.components[ref.id].revision, ErrorCode::schema_changed);
    return world.components[ref.id];
}

void Execution::check(const Refs& refs) const {
    for (const auto ref : refs) {
        require(!described(ref).recipe);
    }
}

void Execution::check(const Expression& expression) const {
    expression.for_each_part([&](const Expression& part) {
        for (const Constant& given : part.constants) {
            require(given.name.empty() || world.names.contains(given.name),
                    ErrorCode::unknown_name);
        }
    });
}

void Execution::check(const Filter& filter) const {
    check(filter.all_of);
    check(filter.none_of);
    invariant(filter.condition.empty() == !filter.meaning, "a condition comes with its meaning");
    if (filter.meaning) {
        check(*filter.meaning);
    }
}

bool Execution::passes(const Row& row, const Filter& filter) const {
    const auto has = [&](Ref ref) { return row.values.contains(ref.id); };
    return std::ranges::all_of(filter.all_of, has) && std::ranges::none_of(filter.none_of, has) &&
           (!filter.meaning || Evaluation(world, planned, row).holds(*filter.meaning));
}

Handles Execution::matches(const Filter& filter) const {
    check(filter);
    Handles found;
    for (const auto& [entity, row] : world.entities) {
        if (passes(row, filter)) {
            found.push_back(entity);
        }
    }
    return found;
}

// An unknown name is listed as null.
Handles Execution::listed(const Target& target, const std::set<Entity>& also) const {
    if (const auto* filter = std::get_if<Filter>(&target)) {
        return matches(*filter);
    }
    if (const auto* range = std::get_if<SpawnRange>(&target)) {
        require(std::size_t{range->first} + range->count <= spawned_);
        const auto part = planned.subspan(range->first, range->count);
        return {part.begin(), part.end()};
    }
    if (const auto* names = std::get_if<Names>(&target)) {
        Handles named;
        for (const auto& name : *names) {
            const Entity former =
                cascaded_names.contains(name) ? cascaded_names.at(name) : Entity{};
            named.push_back(world.names.contains(name) ? world.names.at(name)
                            : also.contains(former)    ? former
                                                       : Entity{});
        }
        return named;
    }
    return std::get<Handles>(target);
}

ErrorCode Execution::fault(Entity entity, const Refs& needed) const {
    if (!entity) {
        return ErrorCode::null_handle;
    }
    const auto found = world.entities.find(entity);
    if (found == world.entities.end()) {
        // A crash can make a slot skip generations, and those count as stale too.
        const auto gone = world.gone.lower_bound(entity);
        const auto live = world.entities.lower_bound(entity);
        const bool is_passed = (gone != world.gone.end() && gone->slot == entity.slot) ||
                               (live != world.entities.end() && live->first.slot == entity.slot);
        return is_passed && entity.generation % 2 == 1 ? ErrorCode::stale_handle
                                                       : ErrorCode::unissued_handle;
    }
    const auto has = [&](Ref ref) { return found->second.values.contains(ref.id); };
    return std::ranges::all_of(needed, has) ? no_fault : ErrorCode::missing_component;
}

std::vector<Execution::Resolved> Execution::resolve(const Target& target, bool skip,
                                                    const Refs& needed, Answer& answer,
                                                    const std::set<Entity>& also) const {
    std::vector<Resolved> resolved;
    std::uint32_t index = 0;
    for (Entity entity : listed(target, also)) {
        if (is_pending(entity)) {
            require(entity.slot < spawned_);
            entity = planned[entity.slot];
        }
        const auto code = !entity && std::holds_alternative<Names>(target) ? ErrorCode::unknown_name
                                                                           : fault(entity, needed);
        if (code == no_fault || also.contains(entity)) {
            resolved.push_back({entity, index++});
        } else {
            pass_over({entity, index++}, code, skip, answer);
        }
    }
    return resolved;
}

void Execution::pass_over(const Resolved& target, ErrorCode code, bool skip, Answer& answer) {
    require(skip, code);
    const auto index = static_cast<std::uint32_t>(target.index);
    answer.skipped.insert(std::ranges::lower_bound(answer.skipped, index, {}, &Skip::index),
                          {target.entity, index, code});
}

Write Execution::read_column(const Column& column) const {
    check(Refs{column.component});
    return {world.components[column.component.id], column};
}

std::vector<Write> Execution::read_columns(const std::vector<Column>& columns) const {
    std::vector<Write> writes;
    writes.reserve(columns.size());
    for (const auto& column : columns) {
        writes.push_back(read_column(column));
    }
    return writes;
}

void Execution::write(const Write& part, Entity entity, std::size_t index) {
    const bool is_tag = part.component().kind == ComponentKind::tag;
    if (!is_tag || !world.entities.at(entity).values.contains(part.id())) {
        part.apply(edit(entity), index);
    }
}

Entity Execution::spawn_next() {
    const Entity entity = planned[spawned_++];
    rows_before_.try_emplace(entity);
    world.entities[entity] = {entity};
    changed = true;
    return entity;
}

Row& Execution::edit(Entity entity) {
    Row& row = world.entities.at(entity);
    rows_before_.try_emplace(entity, row);
    changed = true;
    return row;
}

void Execution::roll_back() {
    for (auto& [entity, row] : rows_before_) {
        world.gone.erase(entity);
        if (row) {
            world.entities[entity] = std::move(*row);
        } else {
            world.entities.erase(entity);
        }
    }
    world.names = names_before_;
    world.components = components_before_;
}

}  // namespace ecsd::model
