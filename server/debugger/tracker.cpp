#include "debugger/tracker.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "debugger/change_record.hpp"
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
    using commands::Operation;
    copy.name = world.names().of(entity.slot);
    Components components;
    read_components(world, entity.slot, components);
    Operation spawn{.kind = Operation::Kind::spawn, .entities = {copy.handle}};
    for (const auto& value : components) {
        spawn.values.push_back(
            {.component = value.component->id,
             .size = value.component->size(),
             .uniform = true,
             .data = value.bytes,
             .capacities = world::Numbers<std::uint32_t>::unless_zero(value.capacity)});
    }
    const auto deadline = world.deadlines().of(entity.slot);
    const Operation retime{.kind = Operation::Kind::retime,
                           .entities = {copy.handle},
                           .deadlines = world::Numbers<world::WorldTime>::of({&deadline, 1})};
    invariant(scratch_.apply(spawn) && scratch_.apply(retime), "an entity can be copied");
}

Result<void> Tracker::apply(const commands::Operation& operation, const journal::Record& record) {
    if (operation.kind == commands::Operation::Kind::define) {
        return scratch_.apply(operation);
    }
    if (operation.kind == commands::Operation::Kind::redefine) {
        return redefine(operation);
    }
    ECSD_TRY(check_operation(operation, scratch_.catalog()));
    if (operation.kind == commands::Operation::Kind::update_matches) {
        return apply(resolve(operation), record);
    }
    for (std::size_t row = 0; row < operation.entities.size(); ++row) {
        if (const auto found = copies_.find(operation.entities[row]); found != copies_.end()) {
            ECSD_TRY(apply(operation, row, found->second, record));
            if (operation.kind == commands::Operation::Kind::despawn) {
                copies_.erase(found);
            }
        }
    }
    return {};
}

commands::Operation Tracker::resolve(const commands::Operation& operation) const {
    const auto& world = scratch_.world();
    const auto filter = commands::update_filter(world, operation.filter, operation.assignments);
    commands::Operation listed{.kind = commands::Operation::Kind::update};
    listed.assignments = operation.assignments;
    auto unlimited = world::Budget::unlimited();
    world::RowMarks marks;
    for (const auto& [entity, copy] : copies_) {
        if (world.entities().contains(copy.handle)) {
            filter.test(world.row_of(copy.handle.slot), unlimited, marks);
            listed.entities.insert(listed.entities.end(), marks[0], entity);
        }
    }
    return listed;
}

Result<void> Tracker::apply(const commands::Operation& operation, std::size_t row, Copy& copy,
                            const journal::Record& record) {
    const Entity entity = operation.entities[row];
    const auto& world = scratch_.world();
    if (world.entities().contains(copy.handle) ==
        (operation.kind == commands::Operation::Kind::spawn)) {
        return failure(ErrorCode::damaged, "it does not fit the life of {}", to_string(entity));
    }
    ChangePrinter changes(printer_, entity, copy.name);
    const TimeToLive ttl{world.deadlines().of(copy.handle.slot), record.world_time};
    commands::Operation step{.kind = operation.kind, .entities = {copy.handle}};
    switch (operation.kind) {
        case commands::Operation::Kind::spawn:
            for (const auto& part : operation.values) {
                step.values.push_back(row_of(part, row));
            }
            ECSD_TRY(scratch_.apply(step));
            print_whole(changes, ChangePrinter::Event::spawn, copy.handle, ttl);
            return {};
        case commands::Operation::Kind::set:
            for (const auto& part : operation.values) {
                step.values = {row_of(part, row)};
                ECSD_TRY(write(changes, step, part.component));
            }
            return {};
        case commands::Operation::Kind::remove:
            for (const auto id : operation.components) {
                step.components = {id};
                ECSD_TRY(write(changes, step, id));
            }
            return {};
        case commands::Operation::Kind::despawn:
            print_whole(changes,
                        heading_of(record).is_expiry() ? ChangePrinter::Event::expiry
                                                       : ChangePrinter::Event::despawn,
                        copy.handle, ttl);
            return scratch_.apply(step);
        case commands::Operation::Kind::rename:
            if (const auto old = std::exchange(copy.name, operation.names[row]); !only_) {
                ChangePrinter(printer_, entity, copy.name).rename(old);
            }
            return {};
        case commands::Operation::Kind::edit:
            step.edit = {operation.edit.kind, row_of(operation.edit.elements, row),
                         row_of(operation.edit.numbers, row)};
            return edit(changes, step);
        case commands::Operation::Kind::retime:
            step.deadlines = row_of(operation.deadlines, row);
            if (!only_) {
                changes.retime(ttl, {step.deadlines[0], ttl.now});
            }
            return scratch_.apply(step);
        case commands::Operation::Kind::update:
            step.assignments = operation.assignments;
            return update(changes, step);
        default:
            broken_invariant("a change of the schema has no entities");
    }
}

Result<void> Tracker::write(ChangePrinter& changes, const commands::Operation& step,
                            ComponentId id) {
    const auto before = shown_value(step.entities.front(), id);
    ECSD_TRY(scratch_.apply(step));
    if (const auto after = shown_value(step.entities.front(), id); before || after) {
        changes.value(pointer_to(before), pointer_to(after));
    }
    return {};
}

// It reads only the elements that go, so a long collection costs no more than a short one.
Result<void> Tracker::edit(ChangePrinter& changes, const commands::Operation& step) {
    const auto& world = scratch_.world();
    const auto slot = step.entities.front().slot;
    const auto id = step.edit.elements.component;
    if (step.edit.kind == world::Edit::Kind::push && !world.has(slot, id)) {
        const commands::Operation attach{.kind = commands::Operation::Kind::set,
                                         .entities = step.entities,
                                         .values = {{.component = id, .uniform = true}}};
        ECSD_TRY(write(changes, attach, id));
    }
    if (!shows(id) || !world.has(slot, id)) {
        return scratch_.apply(step);
    }
    const auto& shape = world.shape(id);
    const auto* cell = world.cell(slot, id);
    const auto elements = world.collections().elements(shape, cell);
    const auto splice = world::plan_splice(step.edit, 0, shape, elements,
                                           world::CollectionStore::length_of(shape, cell))
                            .value_or(world::Splice{});
    const std::uint32_t length = elements.size() - splice.removed + splice.added;
    std::vector<std::byte> removed(std::size_t{splice.removed} * shape.element_bytes);
    elements.read(splice.index, splice.removed, removed.data());
    ECSD_TRY(scratch_.apply(step));
    changes.edit({step.edit.kind, world.catalog()[id], splice.index, removed,
                  step.edit.elements[0].last(std::size_t{splice.added} * shape.element_bytes),
                  length});
    return {};
}

Result<void> Tracker::update(ChangePrinter& changes, const commands::Operation& step) {
    std::vector<OwnedValue> before;
    for (const auto id : written_by(step.assignments.list)) {
        if (auto value = shown_value(step.entities.front(), id)) {
            before.push_back(std::move(*value));
        }
    }
    ECSD_TRY(scratch_.apply(step));
    for (const auto& old : before) {
        changes.value(&old, pointer_to(shown_value(step.entities.front(), old.component->id)));
    }
    return {};
}

Result<void> Tracker::redefine(const commands::Operation& operation) {
    struct Old {
        Entity entity;
        const world::Redefinition* change;
        Component definition;
        OwnedValue value;
    };
    std::vector<Old> values;
    for (const auto& [entity, copy] : copies_) {
        for (const auto& change : operation.redefinitions) {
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

void Tracker::print_whole(ChangePrinter& changes, ChangePrinter::Event event, Entity handle,
                          TimeToLive ttl) const {
    if (!only_) {
        Components components;
        read_components(scratch_.world(), handle.slot, components);
        changes.whole(event, components, ttl);
        return;
    }
    std::string_view name = only_->name;
    bool has_any = false;
    for (const auto id : only_->ids) {
        name = scratch_.catalog().contains(id) ? scratch_.catalog()[id].name : name;
        if (const auto value = shown_value(handle, id)) {
            changes.part(event, name, &*value, ttl);
            has_any = true;
        }
    }
    if (!has_any) {
        changes.part(event, name, nullptr, ttl);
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
