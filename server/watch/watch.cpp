#include "watch/watch.hpp"

#include <utility>

#include "commands/replies/row_writer.hpp"
#include "watch/departure_rows.hpp"

namespace ecsd::watch {
namespace {

void write_rows(const world::World& world, const commands::Selection& selection,
                world::WorldTime now, std::span<const Entity> entities, UpdateWriter& update) {
    commands::RowWriter rows(world, selection, now, update);
    rows.add(entities);
    rows.finish();
}

/// Only what changed, and none of it required, since a change may be a removal.
commands::Selection selection_of(const View& view, std::span<const Aspect> aspects) {
    commands::Selection selection{.ranges = view.selection.ranges};
    for (const auto aspect : aspects) {
        selection.names |= aspect == Aspect::name;
        selection.ttls |= aspect == Aspect::ttl;
        if (aspect >= Aspect::first_component) {
            selection.components.push_back(component_of(aspect));
        }
    }
    return selection;
}

}  // namespace

std::size_t Watch::memory_bytes() const noexcept {
    // A list is held as it was given, and again in the view as a set.
    constexpr std::size_t copies_of_a_parameter = 6;
    std::size_t parameter_bytes = 0;
    for (const Parameter& parameter : subject_.parameters) {
        parameter_bytes += sizeof parameter + copies_of_a_parameter * parameter.data.size();
    }
    return sizeof *this + membership_.memory_bytes() + subject_.condition.size() + parameter_bytes +
           subject_.listed_names.size() * sizeof(std::string) +
           (subject_.listed ? subject_.listed->size() * sizeof(Entity) : 0);
}

void Watch::invalidate() noexcept {
    needs_reset_ = true;
    membership_.forget();
}

// Gives `visit` the matches as runs, and returns their slots.
template <class Visit>
BitSet Watch::for_each_match(const world::World& world, world::Budget& work, Visit visit) const {
    BitSet members;
    const auto add = [&](const world::Run& run) {
        for (const auto slot : std::span{run.table->slots(run.row), run.count}) {
            members.set(slot);
        }
        visit(run);
        return true;
    };
    if (view_ && !subject_.listed) {
        view_->filter.for_each_run(work, add);
    } else if (view_) {
        auto live = *subject_.listed;
        std::erase_if(live, [&](Entity entity) { return !world.entities().contains(entity); });
        view_->filter.test_each(live, work, [&](Entity entity, bool matches) {
            if (matches) {
                add(world.row_of(entity.slot));
            }
        });
    }
    return members;
}

void Watch::assume_current(const world::World& world, Sequence sequence, world::Budget& work) {
    membership_.reset(sequence, for_each_match(world, work, [](const world::Run&) {}));
    seen_ = sequence;
    needs_reset_ = false;
}

void Watch::rewind(const world::World& world, Sequence sequence) {
    membership_.rewind(sequence, world);
    seen_ = sequence;
    described_.clear();
    needs_descriptions_ = owes_update_ = true;
}

void Watch::write_descriptions(const Catalog& catalog, UpdateWriter& update) {
    if (!std::exchange(needs_descriptions_, false) || !view_) {
        return;
    }
    const auto describe = [&](const Component& component) {
        if (!component.recipe && !described_.test(index_of(component.id))) {
            update.describe(component);
            described_.set(index_of(component.id));
        }
    };
    if (view_->selection.others) {
        for (const Component* component : catalog.all()) {
            describe(*component);
        }
    } else {
        view_->selected.for_each(
            [&](std::size_t id) { describe(catalog[static_cast<ComponentId>(id)]); });
    }
}

bool Watch::write_update(const world::World& world, const Tracks& tracks, world::WorldTime now,
                         world::Budget& work, UpdateWriter& update, BitSet& known_to_any) {
    if (needs_reset_) {
        update.set_reset();
        described_.clear();
        needs_descriptions_ = true;
        write_descriptions(world.catalog(), update);
        const commands::Selection nothing;
        commands::RowWriter rows(world, view_ ? view_->selection : nothing, now, update);
        membership_.reset(
            update.sequence(),
            for_each_match(world, work, [&](const world::Run& run) { rows.add(run); }));
        rows.finish();
        known_to_any |= membership_.members();
        seen_ = update.sequence();
        needs_reset_ = owes_update_ = false;
        return true;
    }
    if (!view_) {
        return std::exchange(owes_update_, false);
    }

    write_descriptions(world.catalog(), update);
    auto delta = Delta::find(world, subject_, *view_, membership_, tracks, seen_, work);
    for (const Entity entity : delta.unmatched) {
        membership_.depart(
            {entity, wire::WatchEvent::Unmatched,
             subject_.last_values ? LastValues::of(world, *view_, entity.slot) : LastValues{}});
    }
    write_departures(update, world.catalog(), *view_, membership_.departures());
    if (!delta.entered.empty()) {
        update.begin({wire::WatchEvent::Entered});
        write_rows(world, view_->selection, now, delta.entered, update);
    }
    for (const auto& [aspects, entities] : delta.changed) {
        const auto selection = selection_of(*view_, aspects);
        update.begin({wire::WatchEvent::Changed, selection.names, selection.ttls});
        write_rows(world, selection, now, entities, update);
    }

    seen_ = update.sequence();
    if (update.empty() && !owes_update_) {
        membership_.settle();
        return false;
    }
    for (const Entity entity : delta.entered) {
        known_to_any.set(entity.slot);
    }
    membership_.told(seen_, std::move(delta.entered));
    owes_update_ = false;
    return true;
}

}  // namespace ecsd::watch
