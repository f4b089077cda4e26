#include "world/transaction/ruled_changes.hpp"

#include <algorithm>
#include <iterator>

#include "base/raw_bytes.hpp"

namespace ecsd::world {

bool RuledChanges::has_field_rule(ComponentId component, CellPart part) const noexcept {
    return std::ranges::any_of(world_.catalog().rules(component).fields,
                               [&](const Rule& rule) { return part.overlaps(rule.field); });
}

/// `add_slots` appends up to `most` to `slots_`.
template <class AddSlots>
void RuledChanges::note(Kind kind, ComponentId component, CellPart part, std::size_t most,
                        AddSlots add_slots) {
    Change change{kind, component, part, slots_.size(), 0};
    if (!has_field_rule(component, part)) {
        if (std::ranges::none_of(world_.catalog().rules(component).axes,
                                 [&](const Field& axis) { return part.overlaps(axis); })) {
            return;
        }
        // Those that are to lose the component may not have it.
        if (kind == Kind::written && world_.indexes().is_bulk_change(component, most)) {
            change.kind = Kind::moved;
        }
    }
    if (change.kind != Kind::moved) {
        add_slots();
        change.slot_count = slots_.size() - change.first_slot;
        if (change.slot_count == 0) {
            return;
        }
    }
    bytes_.spend(sizeof change + change.slot_count * sizeof(std::uint32_t));
    changes_.push_back(change);
    if (kind != Kind::edited) {
        tell_indexes(change);
    }
}

void RuledChanges::tell_indexes(const Change& change) const noexcept {
    if (change.slot_count == 0) {
        world_.indexes().drop(change.component, change.part);
    } else {
        world_.indexes().forget(change.component, change.part, slots_of(change));
    }
}

void RuledChanges::note_writing(std::span<const Entity> entities, std::span<const Values> values) {
    for (const Values& given : values) {
        const ComponentId component = given.component;
        if (world_.catalog().rules(component).empty()) {
            continue;
        }
        // An entity that lacks the component gets zeros in the rest of it.
        const bool is_part =
            given.size > 0 && given.size < world_.shape(component).cell_bytes &&
            std::ranges::all_of(
                entities,
                [&](Entity entity) {
                    return world_.is_live(entity.slot) && world_.has(entity.slot, component);
                });
        note(Kind::written, component,
             is_part ? CellPart{given.offset, given.offset + given.size} : CellPart{},
             entities.size(),
             [&] { std::ranges::transform(entities, std::back_inserter(slots_), &Entity::slot); });
    }
}

void RuledChanges::writing(std::span<const Run> runs, ComponentId component, CellPart part) {
    if (world_.catalog().rules(component).empty()) {
        return;
    }
    std::size_t rows = 0;
    for (const Run& run : runs) {
        rows += run.count;
    }
    note(Kind::written, component, part, rows, [&] {
        for (const Run& run : runs) {
            const std::uint32_t* const first = run.table->slots(run.row);
            slots_.resize(slots_.size() + run.count);
            std::copy_n(first, run.count, slots_.end() - run.count);
        }
    });
}

void RuledChanges::removing(std::span<const Entity> entities, ComponentId component) {
    note(Kind::lost, component, {}, entities.size(), [&] {
        bytes_.progress(entities.size());
        for (const Entity entity : entities) {
            if (world_.has(entity.slot, component)) {
                slots_.push_back(entity.slot);
            }
        }
    });
}

void RuledChanges::redefining(ComponentId component) {
    changes_.push_back({Kind::redefined, component, {}, 0, 0});
    tell_indexes(changes_.back());
}

bool RuledChanges::editing(std::span<const Entity> entities, ComponentId collection) {
    note(Kind::edited, collection, {}, entities.size(),
         [&] { std::ranges::transform(entities, std::back_inserter(slots_), &Entity::slot); });
    return has_field_rule(collection, {});
}

void RuledChanges::spliced(ComponentId collection, std::uint32_t slot,
                           std::span<const std::byte> removed, std::span<const std::byte> added) {
    world_.indexes().splice(collection, slot, removed, added);
    // One that is alive now is dealt with by its despawn, if that comes.
    for (std::size_t at = 0; at < added.size(); at += sizeof(Entity)) {
        if (const auto target = load<Entity>(&added[at]);
            target && !world_.entities().contains(target)) {
            bytes_.spend(sizeof(Link));
            linked_.push_back({collection, target, changes_.size() - 1});
        }
    }
}

void RuledChanges::refresh_indexes() const {
    for (const Change& change : changes_) {
        if (world_.catalog().contains(change.component)) {
            world_.indexes().refresh_ordered(change.component);
        }
    }
}

void RuledChanges::roll_back() noexcept {
    for (const Change& change : changes_) {
        tell_indexes(change);
    }
    changes_.clear();
    slots_.clear();
    linked_.clear();
}

}  // namespace ecsd::world
