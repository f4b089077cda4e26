// The parts of Watches that take in what the store has done.

#include <algorithm>
#include <new>
#include <utility>

#include "watch/watches.hpp"

namespace ecsd::watch {
namespace {

Departure departure_of(const ChangeNotes::Despawned& gone, LastValues values = {}) {
    switch (gone.cause) {
        case world::DespawnCause::request:
        case world::DespawnCause::cascade:
            return {gone.entity, wire::WatchEvent::Despawned, std::move(values), gone.taken_by};
        case world::DespawnCause::expiry:
            return {gone.entity, wire::WatchEvent::Expired, std::move(values)};
    }
    broken_invariant("a despawn has a known cause");
}

}  // namespace

world::Observer* Watches::begin() noexcept {
    if (watches_.empty()) {
        return nullptr;
    }
    notes_.begin(store_.world());
    return &notes_;
}

void Watches::committed(Sequence sequence) noexcept {
    if (watches_.empty()) {
        return;
    }
    try {
        const auto ceiling = store_.memory().enforce(memory::Use::work);
        take_in_schema();
        if (notes_.has_overflowed()) {
            world_replaced();
        } else {
            take_in_stamps(sequence);
            take_in_departures();
        }
    } catch (const std::bad_alloc&) {
        world_replaced();
    }
    notes_.begin(store_.world());
}

void Watches::world_replaced() noexcept {
    for (Watch& watch : watches_) {
        restart(watch);
    }
    interests_ = {};
}

void Watches::take_in_stamps(Sequence sequence) {
    auto& tracks = interests_.tracks;
    const auto notify_all = [&](const std::vector<Watch*>& list) {
        for (Watch* watch : list) {
            notify(*watch);
        }
    };
    bool any_component = false;
    for (const auto& [aspect, first, count] : notes_.stamps) {
        // A change to the schema may just have ended the interest.
        if (!interests_.includes(aspect)) {
            continue;
        }
        tracks.resize(std::max(tracks.size(), static_cast<std::size_t>(aspect) + 1));
        Track& track = tracks[static_cast<std::size_t>(aspect)];
        if (track.versions.newest() != sequence) {
            notify_all(track.watches);
        }
        track.versions.stamp(std::span{notes_.slots}.subspan(first, count), sequence);
        any_component |= aspect >= Aspect::first_component;
    }
    if (any_component) {
        notify_all(interests_.in_everything);
    }
}

void Watches::take_in_departures() {
    for (auto& [watch, entity, despawn, values] : notes_.keepsakes) {
        if (!watch->membership_.contains(entity.slot)) {
            continue;
        }
        if (despawn) {
            watch->membership_.depart(departure_of(*despawn, std::move(values)));
        } else {
            watch->membership_.note_removed(entity.slot, std::move(values));
        }
    }
    if (notes_.despawned.empty() && notes_.keepsakes.empty()) {
        return;
    }
    const auto max_bytes =
        std::min<std::uint64_t>(Watch::max_departure_bytes, store_.limits().reply_bytes);
    for (Watch& watch : watches_) {
        for (const auto& gone : notes_.despawned) {
            if (watch.membership_.contains(gone.entity.slot)) {
                watch.membership_.depart(departure_of(gone));
            }
        }
        if (!watch.membership_.departures().empty()) {
            notify(watch);
        }
        if (watch.membership_.departure_bytes() > max_bytes) {
            watch.invalidate();
        }
    }
    for (const auto& gone : notes_.despawned) {
        interests_.known_to_any.reset(gone.entity.slot);
    }
    bound_departures();
}

void Watches::bound_departures() noexcept {
    std::size_t bytes = 0;
    std::size_t holders = 0;
    for (const Watch& watch : watches_) {
        bytes += watch.membership_.departure_bytes();
        holders += watch.membership_.departure_bytes() > 0 ? 1 : 0;
    }
    const auto most = store_.memory().share(max_departure_bytes);
    if (bytes <= most) {
        return;
    }
    for (Watch& watch : watches_) {
        if (watch.membership_.departure_bytes() * holders > most) {
            watch.invalidate();
            notify(watch);
        }
    }
}

void Watches::take_in_schema() {
    if (!notes_.has_defined && notes_.retired.empty() && notes_.amended.empty()) {
        return;
    }
    for (Watch& watch : watches_) {
        watch.subject_.rename(notes_.new_names);
        const auto uses = [&](ComponentId component) {
            return watch.subject().others ||
                   std::ranges::binary_search(watch.view_->aspects, aspect_of(component));
        };
        if (!watch.view_ || std::ranges::any_of(notes_.retired, uses) ||
            watch.view_->undefined_count !=
                watch.subject().undefined_count(store_.world().catalog())) {
            restart(watch);
            continue;
        }
        for (const auto component : notes_.amended) {
            watch.described_.reset(index_of(component));
        }
        watch.needs_descriptions_ = true;
        notify(watch);
    }
}

}  // namespace ecsd::watch
