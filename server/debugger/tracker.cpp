#include "debugger/tracker.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/failure.hpp"
#include "base/overloaded.hpp"
#include "query/planner/needs.hpp"
#include "world/transaction/splice_plan.hpp"

namespace ecsd::debugger {
namespace {

template <class T>
world::Numbers<T> row_of(world::Numbers<T> numbers, std::size_t row) {
    return numbers.size() > 1 ? world::Numbers<T>{numbers.bytes.subspan(row * sizeof(T), sizeof(T))}
                              : numbers;
}

world::Values row_of(const world::Values& part, std::size_t row) {
    return {.component = part.component,
            .offset = part.offset,
            .size = part.size,
            .uniform = true,
            .data = part[row],
            .capacities = row_of(part.capacities, row)};
}

const OwnedValue* pointer_to(const std::optional<OwnedValue>& value) {
    return value ? &*value : nullptr;
}

}  // namespace

Tracker::Tracker(Printer& printer, const world::World& world, const std::set<Entity>& entities,
                 std::optional<Lineage> only)
    : printer_(printer), scratch_(world.catalog()), only_(std::move(only)) {
    std::uint32_t slot = 0;
    for (const Entity entity : entities) {
        Copy& copy = copies_[entity] = {.handle = {slot++, 1}};
        if (world.entities().contains(entity)) {
            copy_in(world, entity, copy);
        }
    }
}

void Tracker::copy_in(const world::World& world, Entity entity, Copy& copy) {
    copy.name = world.names().of(entity.slot);
    Components components;
    read_components(world, entity.slot, components);
    std::vector<world::Values> values;
    for (const auto& value : components) {
        values.push_back(
            {.component = value.component->id,
             .size = value.component->size(),
             .uniform = true,
             .data = value.bytes,
             .capacities = world::Numbers<std::uint32_t>::unless_zero(value.capacity)});
    }
    const auto deadline = world.deadlines().of(entity.slot);
    const records::Spawn spawn{{&copy.handle, 1}, values};
    const records::Retime retime{spawn.entities,
                                 world::Numbers<world::WorldTime>::of({&deadline, 1})};
    invariant(scratch_.apply(spawn) && scratch_.apply(retime), "an entity can be copied");
}

template <class Listed>
Result<void> Tracker::follow(const Listed& operation, world::WorldTime now) {
    const auto& world = scratch_.world();
    for (std::size_t index = 0; index < operation.entities.size(); ++index) {
        const Entity entity = operation.entities[index];
        const auto found = copies_.find(entity);
        if (found == copies_.end()) {
            continue;
        }
        Copy& copy = found->second;
        if (world.entities().contains(copy.handle) == std::is_same_v<Listed, records::Spawn>) {
            return failure(ErrorCode::damaged, "it does not fit the life of {}", to_string(entity));
        }
        Entity cause;
        if constexpr (records::HasCauses<Listed>) {
            cause = operation.causes.empty() ? Entity{} : operation.causes[index];
        }
        Row row{index,
                entity,
                copy,
                {printer_, entity, copy.name, cause},
                {world.deadlines().of(copy.handle.slot), now}};
        ECSD_TRY(step(operation, row));
    }
    return {};
}

Result<void> Tracker::apply(const records::Operation& operation, world::WorldTime now) {
    ECSD_TRY(records::check_operation(operation, scratch_.catalog()));
    return std::visit(
        Overloaded{[&](const records::Define&) { return scratch_.apply(operation); },
                   [&](const records::Redefine& changes) { return redefine(changes); },
                   [](const records::Revive&) { return Result<void>{}; },
                   [&](const records::UpdateMatches& update) {
                       return follow(records::Update{matches_of(update), update.assignments}, now);
                   },
                   [&](const auto& listed) { return follow(listed, now); }},
        operation);
}

std::vector<Entity> Tracker::matches_of(const records::UpdateMatches& update) const {
    const auto& world = scratch_.world();
    const auto filter = records::narrowed_for(update.assignments.trees, update.filter.in(world));
    auto unlimited = world::Budget::unlimited();
    std::vector<Entity> matches;
    for (const auto& pair : copies_) {
        if (world.entities().contains(pair.second.handle)) {
            filter.test_each({&pair.second.handle, 1}, unlimited, [&](Entity, bool is_match) {
                matches.insert(matches.end(), is_match ? 1 : 0, pair.first);
            });
        }
    }
    return matches;
}

Result<void> Tracker::step(const records::Spawn& spawn, Row& row) {
    std::vector<world::Values> values;
    values.reserve(spawn.values.size());
    for (const auto& part : spawn.values) {
        values.push_back(row_of(part, row.index));
    }
    ECSD_TRY(scratch_.apply(records::Spawn{row.handles(), values}));
    print_whole({.is_spawn = true}, row);
    return {};
}

Result<void> Tracker::step(const records::Set& set, Row& row) {
    for (const auto& part : set.values) {
        const auto value = row_of(part, row.index);
        ECSD_TRY(write(records::Set{row.handles(), {&value, 1}}, part.component, row));
    }
    return {};
}

Result<void> Tracker::step(const records::Remove& remove, Row& row) {
    for (const auto id : remove.components) {
        ECSD_TRY(write(records::Remove{row.handles(), {&id, 1}}, id, row));
    }
    return {};
}

Result<void> Tracker::step(const records::Despawn& despawn, Row& row) {
    print_whole({.remark = remark_on(despawn.cause)}, row);
    ECSD_TRY(scratch_.apply(records::Despawn{row.handles()}));
    copies_.erase(row.entity);
    return {};
}

Result<void> Tracker::step(const records::Rename& rename, Row& row) {
    if (const auto old = std::exchange(row.copy.name, rename.names[row.index]); !only_) {
        ChangePrinter(printer_, row.entity, row.copy.name).rename(old);
    }
    return {};
}

// It reads only the elements that go, so a long collection costs no more than a short one.
Result<void> Tracker::step(const records::Edit& operation, Row& row) {
    const world::Edit edit{operation.edit.kind, row_of(operation.edit.elements, row.index),
                           row_of(operation.edit.numbers, row.index)};
    const auto& world = scratch_.world();
    const auto slot = row.copy.handle.slot;
    const auto id = edit.elements.component;
    if (edit.adds_component() && !world.has(slot, id)) {
        const world::Values empty{.component = id, .uniform = true};
        ECSD_TRY(write(records::Set{row.handles(), {&empty, 1}}, id, row));
    }
    if (!shows(id) || !world.has(slot, id)) {
        return scratch_.apply(records::Edit{row.handles(), edit});
    }
    const auto& shape = world.shape(id);
    const auto* cell = world.cell(slot, id);
    const auto elements = world.collections().elements(shape, cell);
    const auto splice =
        world::plan_splice(edit, 0, shape, elements, world::CollectionStore::length_of(shape, cell))
            .value_or(world::Splice{});
    const std::uint32_t length = elements.size() - splice.removed + splice.added;
    std::vector<std::byte> removed(std::size_t{splice.removed} * shape.element_bytes);
    elements.read(splice.index, splice.removed, removed.data());
    ECSD_TRY(scratch_.apply(records::Edit{row.handles(), edit}));
    row.changes.edit({edit.kind, world.catalog()[id], splice.index, removed, splice.place,
                      edit.elements[0].last(std::size_t{splice.added} * shape.element_bytes),
                      length});
    return {};
}

Result<void> Tracker::step(const records::Retime& retime, Row& row) {
    const auto deadline = row_of(retime.deadlines, row.index);
    if (!only_) {
        row.changes.retime(row.ttl, {deadline[0], row.ttl.now});
    }
    return scratch_.apply(records::Retime{row.handles(), deadline});
}

Result<void> Tracker::step(const records::Update& update, Row& row) {
    std::vector<OwnedValue> before;
    for (const auto id : query::components_written(update.assignments.trees)) {
        if (auto value = shown_value(row.copy.handle, id)) {
            before.push_back(std::move(*value));
        }
    }
    ECSD_TRY(scratch_.apply(records::Update{row.handles(), update.assignments}));
    for (const auto& old : before) {
        row.changes.value(&old, pointer_to(shown_value(row.copy.handle, old.component->id)));
    }
    return {};
}

Result<void> Tracker::write(const records::Operation& operation, ComponentId id, Row& row) {
    const auto before = shown_value(row.copy.handle, id);
    ECSD_TRY(scratch_.apply(operation));
    if (const auto after = shown_value(row.copy.handle, id); before || after) {
        row.changes.value(pointer_to(before), pointer_to(after));
    }
    return {};
}

Result<void> Tracker::redefine(const records::Redefine& operation) {
    struct Old {
        Entity entity;
        const world::Redefinition* change;
        Component definition;
        OwnedValue value;
    };
    std::vector<Old> values;
    for (const auto& [entity, copy] : copies_) {
        for (const auto& change : operation.changes) {
            const bool is_kept = change.to && change.to->id == change.from;
            if (auto value = is_kept ? std::nullopt : shown_value(copy.handle, change.from)) {
                values.push_back({entity, &change, *value->component, std::move(*value)});
            }
        }
    }
    ECSD_TRY(scratch_.apply(operation));
    for (auto& [entity, change, definition, before] : values) {
        before.component = &definition;
        const Copy& copy = copies_.at(entity);
        const auto after = change->to ? shown_value(copy.handle, change->to->id) : std::nullopt;
        ChangePrinter(printer_, entity, copy.name).migrate(before, pointer_to(after));
    }
    return {};
}

void Tracker::print_whole(ChangePrinter::Event event, Row& row) const {
    const Entity handle = row.copy.handle;
    if (!only_) {
        Components components;
        read_components(scratch_.world(), handle.slot, components);
        row.changes.whole(event, components, row.ttl);
        return;
    }
    std::string_view name = only_->name;
    bool has_any = false;
    for (const auto id : only_->ids) {
        name = scratch_.catalog().contains(id) ? scratch_.catalog()[id].name : name;
        if (const auto value = shown_value(handle, id)) {
            row.changes.part(event, name, &*value, row.ttl);
            has_any = true;
        }
    }
    if (!has_any) {
        row.changes.part(event, name, nullptr, row.ttl);
    }
}

std::optional<OwnedValue> Tracker::shown_value(Entity handle, ComponentId id) const {
    const auto& world = scratch_.world();
    std::optional<OwnedValue> value;
    if (shows(id) && world.catalog().contains(id) && world.entities().contains(handle) &&
        world.has(handle.slot, id)) {
        world.read(handle.slot, id, value.emplace());
    }
    return value;
}

}  // namespace ecsd::debugger
