#include "watch/watch.hpp"

#include <span>
#include <utility>

#include "commands/replies/row_writer.hpp"
#include "watch/changes/versions.hpp"
#include "watch/updates/departure_rows.hpp"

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
    // Each of its slots and keys has a pointer to it in the index.
    const auto indexed = entry.slots.capacity() * (sizeof(std::uint32_t) + sizeof(void*)) +
                         entry.keys.size() * (2 * sizeof(std::uint64_t) + sizeof(void*));
    const auto entities = ranking_.capacity() + (lookout_.gate ? lookout_.gate->family.size() : 0);
    return sizeof *this + subject().memory_bytes() / topic_->watches.size() +
           membership_.memory_bytes() + indexed + entities * sizeof(Entity);
}

void Watch::invalidate() noexcept {
    needs_reset_ = must_search_ = owes_update_ = true;
    membership_.forget();
}

void Watch::rewind(const Watch& other, const world::World& world, Sequence sequence) {
    if (&other != this) {
        membership_ = other.membership_;
    }
    membership_.rewind(sequence, world);
    seen_ = stamp_of(sequence);
    described_.clear();
    needs_reset_ = false;
    needs_descriptions_ = must_search_ = owes_update_ = true;
}

// A resume names a subject and a moment. Before this, the rows of no moment were the new subject's.
void Watch::rebind() noexcept {
    membership_.forget_updates();
    must_search_ = owes_update_ = true;
}

Standpoint Watch::standpoint() const noexcept {
    return {subject(), *view_, membership_, must_search_ ? nullptr : &lookout_, seen_};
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
            if (view_->shows(component->id)) {
                describe(*component);
            }
        }
    } else {
        view_->selected.for_each(
            [&](std::size_t id) { describe(catalog[static_cast<ComponentId>(id)]); });
    }
}

void Watch::take_out_unmatched(const world::World& world, const Delta& delta) {
    for (const Entity entity : delta.unmatched) {
        membership_.depart(
            {entity, wire::WatchEvent::Unmatched,
             subject().last_values ? LastValues::of(world, *view_, entity.slot) : LastValues{}});
    }
}

void Watch::write(const world::World& world, const Delta& delta, world::WorldTime now,
                  UpdateWriter& update) {
    if (needs_reset_) {
        update.set_reset();
        described_.clear();
        needs_descriptions_ = true;
    }
    if (!view_) {
        return;
    }
    write_descriptions(world.catalog(), update);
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
    if (delta.ranking && (owes_update_ || *delta.ranking != ranking_)) {
        update.set_ranking(*delta.ranking);
    }
}

void Watch::advance(const Delta& delta, Sequence sequence, Sequence stamp, bool was_told,
                    std::size_t room_to_remember) {
    has_new_company_ = must_search_ || !delta.entered.empty() || !membership_.departures().empty();
    if (delta.lookout) {
        has_new_company_ = has_new_company_ || !delta.lookout->has_company_of(lookout_);
        lookout_ = *delta.lookout;
    }
    if (delta.ranking) {
        ranking_ = *delta.ranking;
    }
    if (std::exchange(needs_reset_, false)) {
        membership_.reset(sequence, delta.entered);
    } else if (was_told) {
        membership_.told(sequence, delta.entered, room_to_remember);
    } else {
        membership_.settle();
    }
    seen_ = stamp;
    must_search_ = owes_update_ = false;
}

}  // namespace ecsd::watch
