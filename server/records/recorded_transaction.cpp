#include "records/recorded_transaction.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/failure.hpp"
#include "query/kernels/struct_sweep.hpp"
#include "query/planner/needs.hpp"
#include "query/row_update.hpp"
#include "records/operation_codec.hpp"
#include "records/scratch.hpp"
#include "types/attribute_table.hpp"
#include "world/transaction/equal_element.hpp"

namespace ecsd::records {
namespace {

/// Whether each entity lost an element with the bytes that it was given.
bool were_exact(const world::Values& given, std::span<const std::byte> removed, std::size_t size) {
    for (std::size_t i = 0; i < removed.size() / size; ++i) {
        if (!std::ranges::equal(given[i], removed.subspan(i * size, size))) {
            return false;
        }
    }
    return true;
}

void append_to(std::map<ComponentId, std::vector<Entity>>& lists, ComponentId component,
               Entities entities) {
    if (!entities.empty()) {
        auto& list = lists[component];
        list.insert(list.end(), entities.begin(), entities.end());
    }
}

std::vector<Entity> those_without(ComponentId component, Entities entities,
                                  const world::World& world) {
    std::vector<Entity> lacking;
    const bool is_sparse = world.sparse().find(component) != nullptr;
    while (!entities.empty()) {
        const auto count = is_sparse ? 1 : world.first_run(entities).count;
        if (!world.has(entities.front().slot, component)) {
            lacking.insert(lacking.end(), entities.begin(), entities.begin() + count);
        }
        entities = entities.subspan(count);
    }
    return lacking;
}

}  // namespace

Result<Catalog::Definition> RecordedTransaction::define(const Component& component) {
    auto definition = transaction_.define(component);
    if (definition && definition->added) {
        write(Define{*definition->component});
    }
    return definition;
}

Result<void> RecordedTransaction::redefine(std::vector<world::Redefinition> changes,
                                           std::size_t id_bound) {
    // Samples may be pruned, and neither a conversion nor the hash may depend on that.
    for (const auto& [from, to] : changes) {
        if (is_sampled(from) && to &&
            (to->id != from || !to->attributes.contains(sampled_attribute))) {
            const auto owners = world().owners(from);
            write_whole(from, owners);
            note_gained(to->id, owners);
        }
    }
    ECSD_TRY(transaction_.redefine(changes, id_bound));
    write(Redefine{std::move(changes), static_cast<std::uint32_t>(id_bound)});
    return {};
}

void RecordedTransaction::spawn(Entities entities, std::span<const world::Values> values) {
    transaction_.spawn(entities, values);
    write(Spawn{entities, values});
    for (const auto& part : values) {
        if (is_sampled(part.component)) {
            note_gained(part.component, entities);
        }
    }
}

void RecordedTransaction::set(Entities entities, std::span<const world::Values> values,
                              Causes causes) {
    if (std::ranges::any_of(values, [&](const auto& part) { return is_sampled(part.component); })) {
        set_with_sampled(entities, values);
        return;
    }
    transaction_.set(entities, values);
    write(Set{entities, values, causes});
}

void RecordedTransaction::set_with_sampled(Entities entities,
                                           std::span<const world::Values> values) {
    SmallList<world::Values, 4> journaled;
    std::map<ComponentId, std::vector<Entity>> newcomers;
    for (const auto& part : values) {
        if (!is_sampled(part.component)) {
            journaled.push_back(part);
        } else if (!newcomers.contains(part.component)) {
            newcomers[part.component] = those_without(part.component, entities, world());
        }
    }
    transaction_.set(entities, values);
    if (!journaled.empty()) {
        write(Set{entities, journaled});
    }
    for (const auto& [component, gainers] : newcomers) {
        write_whole(component, gainers);
        if (gainers.size() < entities.size()) {
            note_sampled(component, entities);
        }
        note_gained(component, gainers);
    }
}

void RecordedTransaction::note_gained(ComponentId component, Entities entities) {
    append_to(gained_, component, entities);
}

void RecordedTransaction::owe_gained(ComponentId component) {
    if (const auto gained = gained_.extract(component)) {
        append_to(owed_, component, gained.mapped());
    }
}

void RecordedTransaction::note_sampled(ComponentId component, Entities entities) {
    owe_gained(component);
    if (unsampled_ != nullptr) {
        unsampled_->note(component, entities);
    } else {
        append_to(owed_, component, entities);
    }
}

void RecordedTransaction::remove(Entities entities, std::span<const ComponentId> components,
                                 Causes causes) {
    transaction_.remove(entities, components);
    write(Remove{entities, components, causes});
}

std::size_t RecordedTransaction::despawn(Entities entities, world::DespawnCause cause,
                                         Causes causes) {
    write(Despawn{entities, cause, causes});
    return transaction_.despawn(entities, cause, causes);
}

std::optional<std::size_t> RecordedTransaction::rename(Entities entities,
                                                       std::span<const std::string_view> names) {
    const auto taken = transaction_.rename(entities, names);
    if (!taken) {
        write(Rename{entities, names});
    }
    return taken;
}

// The record leaves out the entities that refused, and names an erased element by its very bytes.
void RecordedTransaction::edit(Entities entities, const world::Edit& edit, world::Edited& result,
                               Causes causes) {
    const auto& world = transaction_.world();
    const auto id = edit.elements.component;
    const Field& element = world.catalog()[id].element;
    result.keeps_removed |=
        edit.kind == world::Edit::Kind::erase_value && world::holds_floats(element);
    transaction_.edit(entities, edit, result);
    if (record_ == nullptr || (!result.refused.empty() && !result.skips)) {
        return;
    }
    Scratch scratch(world.memory());
    auto done = scratch.without(edit, result.refused);
    if (edit.kind == world::Edit::Kind::erase_value &&
        !were_exact(done.elements, result.removed, element.size())) {
        done.elements = {.component = id, .size = element.size(), .data = result.removed};
    }
    write(Edit{scratch.without(entities, result.refused), done, causes});
}

void RecordedTransaction::set_deadlines(Entities entities,
                                        world::Numbers<world::WorldTime> deadlines) {
    transaction_.set_deadlines(entities, deadlines);
    write(Retime{entities, deadlines});
}

void RecordedTransaction::sweep(const Operation& update, query::Nodes assignments, world::Runs runs,
                                bool is_last) {
    if (runs.empty()) {
        return;
    }
    if (!is_sampled(assignments.front().component)) {
        write(update);
    } else if (unsampled_ != nullptr) {
        for (const auto component : query::components_written(assignments)) {
            owe_gained(component);
            unsampled_->note(component, runs);
        }
    } else {
        std::vector<Entity> entities;
        for (const world::Run& run : runs) {
            entities.resize(entities.size() + run.count);
            world().handles_of(run, &entities[entities.size() - run.count]);
        }
        for (const auto component : query::components_written(assignments)) {
            note_sampled(component, entities);
        }
    }
    // What is owed is read from the world before the commit.
    transaction_.update(std::make_unique<query::StructSweep>(assignments, world().catalog()),
                        std::move(runs), is_last && owed_.empty());
}

std::optional<query::CutResult> RecordedTransaction::update_row(const Operation& update,
                                                                query::Nodes assignments,
                                                                Entity entity) {
    write(update);
    return query::update_row(transaction_, assignments, entity);
}

void RecordedTransaction::store(query::DraftedUpdate& update, const Operation* formula) {
    bool has_changed = false;
    update.store([&](Entities entities, const world::Values& values) {
        transaction_.set(entities, {&values, 1});
        has_changed = true;
        if (is_sampled(values.component)) {
            note_sampled(values.component, entities);
        } else if (formula == nullptr) {
            write(Set{entities, {&values, 1}});
        }
    });
    if (formula != nullptr && has_changed) {
        write(*formula);
    }
}

void RecordedTransaction::note_assigned(query::Nodes assignments, Entities targets) {
    if (unsampled_ != nullptr) {
        return;
    }
    for (const auto component : query::components_written(assignments)) {
        if (is_sampled(component)) {
            note_sampled(component, targets);
        }
    }
}

bool RecordedTransaction::has_despawned(Entity entity) const {
    bool found = false;
    transaction_.for_each_despawned(
        [&](Entity gone, world::DespawnCause) { found |= gone == entity; });
    return found;
}

void RecordedTransaction::finish() {
    for (auto& [component, entities] : owed_) {
        // One that a migration has taken out of sampling was journaled then, and has been since.
        if (!world().catalog().contains(component) || !is_sampled(component)) {
            continue;
        }
        std::ranges::sort(entities);
        entities.erase(std::ranges::unique(entities).begin(), entities.end());
        std::erase_if(entities, [&, id = component](Entity entity) {
            return !world().entities().contains(entity) || !world().has(entity.slot, id);
        });
        write_whole(component, entities);
    }
    if (record_ != nullptr) {
        write_end_of_operations(*record_);
    }
}

void RecordedTransaction::write(const Operation& operation) {
    if (record_ != nullptr) {
        const auto start = record_->size();
        write_operation(*record_, operation);
        shares_.add(operation, record_->size() - start);
    }
}

void RecordedTransaction::write_whole(ComponentId component, Entities entities) {
    if (!entities.empty()) {
        const auto start = record_->size();
        write_whole_structs(*record_, world(), component, entities);
        shares_.add(component, record_->size() - start);
    }
}

}  // namespace ecsd::records
