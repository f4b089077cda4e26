#include "records/recorded_transaction.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/failure.hpp"
#include "query/execution/struct_sweep.hpp"
#include "records/operation_codec.hpp"
#include "records/scratch.hpp"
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
    ECSD_TRY(transaction_.redefine(changes, id_bound));
    write(Redefine{std::move(changes), static_cast<std::uint32_t>(id_bound)});
    return {};
}

void RecordedTransaction::spawn(Entities entities, std::span<const world::Values> values) {
    transaction_.spawn(entities, values);
    write(Spawn{entities, values});
}

void RecordedTransaction::set(Entities entities, std::span<const world::Values> values,
                              Causes causes) {
    transaction_.set(entities, values);
    write(Set{entities, values, causes});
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
    if (!runs.empty()) {
        transaction_.update(
            std::make_unique<query::StructSweep>(assignments, transaction_.world().catalog()),
            std::move(runs), is_last);
        write(update);
    }
}

void RecordedTransaction::store(query::DraftedUpdate& update, const Operation* formula) {
    bool has_changed = false;
    update.store([&](Entities entities, const world::Values& values) {
        transaction_.set(entities, {&values, 1});
        has_changed = true;
        if (formula == nullptr) {
            write(Set{entities, {&values, 1}});
        }
    });
    if (formula != nullptr && has_changed) {
        write(*formula);
    }
}

bool RecordedTransaction::has_despawned(Entity entity) const {
    bool found = false;
    transaction_.for_each_despawned(
        [&](Entity gone, world::DespawnCause) { found |= gone == entity; });
    return found;
}

void RecordedTransaction::finish() {
    if (record_ != nullptr) {
        write_end_of_operations(*record_);
    }
}

void RecordedTransaction::write(const Operation& operation) {
    if (record_ != nullptr) {
        write_operation(*record_, operation);
    }
}

}  // namespace ecsd::records
