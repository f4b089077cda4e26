#include "watch/changes/change_notes.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::watch {
namespace {

template <class T>
void empty_out(std::vector<T>& list) noexcept {
    constexpr std::size_t max_kept_bytes = mebibyte;
    list.clear();
    if (list.capacity() * sizeof(T) > max_kept_bytes) {
        list = std::vector<T>();
    }
}

/// Whether these are all the rows that have a component, each once.
bool are_all_holders(const world::World& world, std::span<const world::Run> runs,
                     ComponentId component) {
    std::size_t rows = 0;
    std::pair<std::uint64_t, std::uint32_t> reached;
    for (const world::Run& run : runs) {
        if (std::pair{run.table->serial, run.row} < reached) {
            return false;
        }
        reached = {run.table->serial, run.row + run.count};
        rows += run.count;
    }
    return rows == world.count(component);
}

}  // namespace

void ChangeNotes::begin(const world::World& world) noexcept {
    world_ = &world;
    bytes_ = 0;
    empty_out(slots);
    empty_out(stamps);
    empty_out(despawned);
    empty_out(keepsakes);
    has_defined = false;
    retired.clear();
    amended.clear();
    new_names.clear();
}

bool ChangeNotes::admit(std::size_t bytes) noexcept {
    bytes_ += bytes;
    return !has_overflowed();
}

void ChangeNotes::keep(Keepsake keepsake) {
    if (admit(sizeof keepsake + keepsake.values.memory_bytes())) {
        keepsakes.push_back(std::move(keepsake));
    }
}

/// Calls `visit(watch, view)` for each that wants the last values of this member.
template <class Visit>
void ChangeNotes::for_each_keeper(std::uint32_t slot, Visit visit) const {
    interests_.for_each_knower(slot, [&](Watch& watch) {
        if (const auto* view = watch.subject().last_values ? watch.view_of_member(slot) : nullptr;
            view != nullptr && !has_overflowed()) {
            visit(watch, *view);
        }
    });
}

void ChangeNotes::stamp(Aspect aspect, std::span<const Entity> entities) {
    if (interests_.includes(aspect) && admit(entities.size() * sizeof(std::uint32_t))) {
        const auto first = slots.size();
        slots.resize(first + entities.size());
        for (std::size_t i = 0; i < entities.size(); ++i) {
            slots[first + i] = entities[i].slot;
        }
        close_stamps(aspect, first);
    }
}

void ChangeNotes::close_stamps(Aspect aspect, std::size_t first) {
    if (!stamps.empty() && stamps.back().aspect == aspect && !stamps.back().is_for_all_holders) {
        stamps.back().count += slots.size() - first;
    } else if (slots.size() > first && admit(sizeof(Stamps))) {
        stamps.push_back({aspect, first, slots.size() - first});
    }
}

void ChangeNotes::spawned(std::span<const Entity> entities, std::span<const world::Values> values) {
    stamp(Aspect::existence, entities);
    for (const auto& part : values) {
        stamp(aspect_of(part.component), entities);
    }
}

void ChangeNotes::written(std::span<const Entity> entities, ComponentId component) {
    stamp(aspect_of(component), entities);
}

void ChangeNotes::swept(std::span<const world::Run> runs, ComponentId component) {
    const Aspect aspect = aspect_of(component);
    if (!interests_.includes(aspect)) {
        return;
    }
    // One row alone is not worth counting the holders for.
    if ((runs.size() > 1 || runs.front().count > 1) && are_all_holders(*world_, runs, component)) {
        stamps.push_back({aspect, 0, 0, true});
        return;
    }
    const auto first = slots.size();
    for (const world::Run& run : runs) {
        if (!admit(run.count * sizeof(std::uint32_t))) {
            return;
        }
        slots.insert(slots.end(), run.table->slots(run.row), run.table->slots(run.row) + run.count);
    }
    close_stamps(aspect, first);
}

void ChangeNotes::renamed(Entity entity) {
    stamp(Aspect::name, {&entity, 1});
}

void ChangeNotes::retimed(std::span<const Entity> entities) {
    stamp(Aspect::ttl, entities);
}

void ChangeNotes::removing(std::span<const Entity> entities, ComponentId component) {
    if (!interests_.includes(aspect_of(component))) {
        return;
    }
    const auto first = slots.size();
    for (const Entity entity : entities) {
        if (!world_->has(entity.slot, component)) {
            continue;
        }
        if (!admit(sizeof entity.slot)) {
            return;
        }
        slots.push_back(entity.slot);
        for_each_keeper(entity.slot, [&](Watch& watch, const View& view) {
            if (view.shows(component)) {
                keep({&watch, entity, std::nullopt,
                      LastValues::of(*world_, view, entity.slot, component)});
            }
        });
    }
    close_stamps(aspect_of(component), first);
}

void ChangeNotes::despawning(std::span<const Entity> entities, world::DespawnCause cause,
                             std::span<const Entity> causes) {
    // For the watches that follow handles. The stamp alone tells them, and any one slot will do.
    stamp(Aspect::existence, entities.first(std::min<std::size_t>(entities.size(), 1)));
    for (std::size_t i = 0; i < entities.size(); ++i) {
        const Entity entity = entities[i];
        if (!interests_.may_be_known(entity.slot)) {
            continue;
        }
        if (!admit(sizeof(Despawned))) {
            return;
        }
        despawned.push_back({entity, cause, causes.empty() ? Entity{} : causes[i]});
        for_each_keeper(entity.slot, [&](Watch& watch, const View& view) {
            keep({&watch, entity, despawned.back(), LastValues::of(*world_, view, entity.slot)});
        });
    }
}

void ChangeNotes::redefined(const Component& from, const Component* to) {
    (to != nullptr && to->id == from.id ? amended : retired).push_back(from.id);
    if (to != nullptr && to->name != from.name) {
        new_names[from.name] = to->name;
    }
}

}  // namespace ecsd::watch
