#include "debugger/searches/tracker.hpp"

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

}  // namespace

Tracker::Tracker(events::Sink& sink, const Excerpt& excerpt, const std::set<Entity>& entities,
                 std::optional<Lineage> only)
    : out_(sink, excerpt.sight()),
      interest_{.entities = entities},
      scratch_(excerpt.world().catalog()),
      only_(std::move(only)) {
    const auto& world = excerpt.world();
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
    note_components(copy);
}

void Tracker::note_components(const Copy& copy) {
    scratch_.world().for_each_component(copy.handle.slot,
                                        [&](ComponentId id) { interest_.components.insert(id); });
}

Result<void> Tracker::apply(const journal::Record& record) {
    overwrite_ =
        record.kind == journal::RecordKind::change ? events::Kind::set : events::Kind::sample;
    out_.introduce(heading_of(record));
    return operations_.for_each(
        record, [&](const auto& operation) { return apply(operation, record.world_time); });
}

bool Tracker::has_any() const {
    return std::ranges::any_of(copies_, [&](const auto& pair) { return is_alive(pair.second); });
}

bool Tracker::needs_samples() const {
    bool is_sampled = false;
    for (const auto& [entity, copy] : copies_) {
        if (is_alive(copy)) {
            scratch_.world().for_each_component(copy.handle.slot, [&](ComponentId id) {
                is_sampled |= shows(id) && scratch_.catalog().is_sampled(id);
            });
        }
    }
    return is_sampled;
}

void Tracker::emit_state(Emitter& out) const {
    for (const auto& [entity, copy] : copies_) {
        if (is_alive(copy)) {
            emit_whole(out, events::Kind::value, {entity, copy.name}, copy.handle);
        }
    }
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
        if (is_alive(copy) == std::is_same_v<Listed, records::Spawn>) {
            return failure(ErrorCode::damaged, "it does not fit the life of {}", to_string(entity));
        }
        Entity cause;
        if constexpr (records::HasCauses<Listed>) {
            cause = operation.causes.empty() ? Entity{} : operation.causes[index];
        }
        Row row{index, entity, copy, cause, {world.deadlines().of(copy.handle.slot), now}};
        ECSD_TRY(step(operation, row));
        if constexpr (!std::is_same_v<Listed, records::Despawn>) {
            note_components(copy);
        }
    }
    return {};
}

Result<void> Tracker::apply(const records::Operation& operation, world::WorldTime now) {
    ECSD_TRY(records::check_operation(operation, scratch_.catalog()));
    return std::visit(
        Overloaded{[&](const records::Define&) { return scratch_.apply(operation); },
                   [&](const records::Redefine& changes) { return redefine(changes); },
                   [&](const records::Revive& revived) { return revive(revived); },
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
        if (is_alive(pair.second)) {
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
    emit_whole(out_, events::Kind::spawn, row.change(), row.copy.handle);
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
    auto change = row.change();
    change.expired = despawn.cause == world::DespawnCause::expiry;
    change.ttl = row.ttl.left();
    emit_whole(out_, events::Kind::despawn, std::move(change), row.copy.handle);
    ECSD_TRY(scratch_.apply(records::Despawn{row.handles()}));
    copies_.erase(row.entity);
    return {};
}

Result<void> Tracker::step(const records::Rename& rename, Row& row) {
    auto old = std::exchange(row.copy.name, rename.names[row.index]);
    if (!only_ && old != row.copy.name) {
        auto change = row.change();
        change.old_name = std::move(old);
        out_.emit(events::Kind::rename, std::move(change));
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
    if (!shows(id) || (only_ && !only_->path.empty()) || !world.has(slot, id)) {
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
    const auto added = edit.elements[0].last(std::size_t{splice.added} * shape.element_bytes);
    if (edit.kind == world::Edit::Kind::set_at ? std::ranges::equal(removed, added)
                                               : removed.empty() && added.empty()) {
        return {};
    }
    const Component& collection = world.catalog()[id];
    auto change = row.change();
    change.component = collection.name;
    change.before.push_back(out_.value_of({&collection, std::move(removed)}));
    change.after.push_back(out_.value_of({&collection, {added.begin(), added.end()}}));
    change.removed_at = splice.index;
    change.added_at = splice.place;
    change.length = length;
    out_.emit(kind_of(edit.kind), std::move(change));
    return {};
}

Result<void> Tracker::step(const records::Retime& retime, Row& row) {
    const auto deadline = row_of(retime.deadlines, row.index);
    if (!only_) {
        emit_retime(out_, row.change(), row.ttl, {deadline[0], row.ttl.now});
    }
    return scratch_.apply(records::Retime{row.handles(), deadline});
}

Result<void> Tracker::step(const records::Update& update, Row& row) {
    std::vector<events::Value> before;
    for (const auto id : query::components_written(update.assignments.trees)) {
        if (auto value = shown_value(out_, row.copy.handle, id)) {
            before.push_back(std::move(*value));
        }
    }
    ECSD_TRY(scratch_.apply(records::Update{row.handles(), update.assignments}));
    for (auto& old : before) {
        auto after = shown_value(out_, row.copy.handle, old.component->id);
        emit_values(out_, row.change(), std::move(old), std::move(after));
    }
    return {};
}

Result<void> Tracker::write(const records::Operation& operation, ComponentId id, Row& row) {
    auto before = shown_value(out_, row.copy.handle, id);
    ECSD_TRY(scratch_.apply(operation));
    emit_values(out_, row.change(), std::move(before), shown_value(out_, row.copy.handle, id),
                overwrite_);
    return {};
}

Result<void> Tracker::redefine(const records::Redefine& operation) {
    struct Old {
        Entity entity;
        const world::Redefinition* change;
        std::optional<events::Value> value;
    };
    std::vector<Old> values;
    for (const auto& [entity, copy] : copies_) {
        for (const auto& change : operation.changes) {
            if (!change.to || change.to->id != change.from) {
                values.push_back({entity, &change, shown_value(out_, copy.handle, change.from)});
            }
        }
    }
    ECSD_TRY(scratch_.apply(operation));
    for (auto& [entity, change, before] : values) {
        const Copy& copy = copies_.at(entity);
        emit_values(out_, {entity, copy.name}, std::move(before),
                    change->to ? shown_value(out_, copy.handle, change->to->id) : std::nullopt,
                    events::Kind::convert);
        if (is_alive(copy)) {
            note_components(copy);
        }
    }
    return {};
}

// The history of the dead handle shows it too, and so leads on to the new one.
Result<void> Tracker::revive(const records::Revive& operation) {
    for (std::size_t i = 0; i < operation.entities.size() && !only_; ++i) {
        events::Change change{.entity = operation.entities[i], .was = operation.former[i]};
        if (const auto found = copies_.find(change.entity); found != copies_.end()) {
            change.name = found->second.name;
        } else if (!interest_.entities.contains(change.was)) {
            continue;
        }
        out_.emit(events::Kind::revive, std::move(change));
    }
    return {};
}

void Tracker::emit_whole(Emitter& out, events::Kind kind, events::Change change,
                         Entity handle) const {
    auto& values = kind == events::Kind::despawn ? change.before : change.after;
    if (!only_) {
        values = values_in(out, scratch_.world(), handle.slot);
        out.emit(kind, std::move(change));
        return;
    }
    change.component = only_->name;
    change.field = only_->path;
    for (const auto id : only_->ids) {
        if (scratch_.catalog().contains(id)) {
            change.component = scratch_.catalog()[id].name;
        }
        if (auto value = shown_value(out, handle, id)) {
            change.field = value->field ? value->field->name : "";
            values = {std::move(*value)};
            out.emit(kind, change);
        }
    }
    if (values.empty()) {
        out.emit(kind, std::move(change));
    }
}

std::optional<events::Value> Tracker::shown_value(Emitter& out, Entity handle,
                                                  ComponentId id) const {
    const auto& world = scratch_.world();
    const bool is_field = only_ && !only_->path.empty();
    if (!shows(id) || (is_field && !only_->fields.contains(id)) || !world.catalog().contains(id) ||
        !world.entities().contains(handle) || !world.has(handle.slot, id)) {
        return std::nullopt;
    }
    OwnedValue whole;
    world.read(handle.slot, id, whole);
    auto value = out.value_of(std::move(whole));
    if (is_field) {
        const Field& field = value.field.emplace(only_->fields.at(id));
        const auto part = std::span{value.bytes}.subspan(field.offset, field.size());
        value.bytes = std::vector(part.begin(), part.end());
    }
    return value;
}

}  // namespace ecsd::debugger
