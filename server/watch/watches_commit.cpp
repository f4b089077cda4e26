// The parts of Watches that take in what the store has done.

#include <algorithm>
#include <new>
#include <utility>

#include "watch/changes/versions.hpp"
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
    if (size() == 0) {
        return nullptr;
    }
    notes_.begin(store_.world());
    return &notes_;
}

void Watches::committed(Sequence sequence) noexcept {
    stamp_ = std::max(commands::next_after(stamp_), stamp_of(sequence));
    if (size() == 0) {
        return;
    }
    shared_.reset();
    try {
        const auto ceiling = store_.memory().enforce(memory::Use::work);
        take_in_schema();
        if (notes_.has_overflowed()) {
            world_replaced();
        } else {
            take_in_stamps();
            take_in_departures();
        }
    } catch (const std::bad_alloc&) {
        world_replaced();
    }
    notes_.begin(store_.world());
}

void Watches::world_replaced() noexcept {
    stamp_ = stamp_of(store_.sequence());
    shared_.reset();
    schedule_.for_each([&](Watch& watch) { restart(watch); });
    interests_ = {};
}

void Watches::take_in_stamps() {
    const Interests::Visit wake = [this](Watch& watch) { schedule_.notify(watch); };
    for (const auto& [aspect, first, count, is_for_all_holders] : notes_.stamps) {
        // A change to the schema may just have ended the interest.
        if (!interests_.includes(aspect)) {
            continue;
        }
        Versions& versions = interests_.versions_to_stamp(aspect);
        if (is_for_all_holders) {
            versions.stamp_all_holders(stamp_);
            interests_.find_concerned(aspect, wake);
        } else {
            const auto slots = std::span{notes_.slots}.subspan(first, count);
            versions.stamp(slots, stamp_);
            interests_.find_concerned(store_.world(), aspect, slots, wake);
        }
    }
}

void Watches::take_in_departures() {
    const auto max_bytes =
        std::min<std::uint64_t>(Watch::max_departure_bytes, store_.limits().reply_bytes);
    const auto change = [&](Watch& watch, std::uint32_t slot, auto apply) {
        Membership& membership = watch.membership_;
        if (!membership.contains(slot)) {
            return;
        }
        const auto before = membership.departure_bytes();
        apply(membership);
        departure_bound_ += std::max(before, membership.departure_bytes()) - before;
        schedule_.notify(watch);
        if (membership.departure_bytes() > max_bytes) {
            watch.invalidate();
        }
    };
    for (ChangeNotes::Keepsake& keepsake : notes_.keepsakes) {
        change(*keepsake.watch, keepsake.entity.slot, [&](Membership& membership) {
            if (keepsake.despawn) {
                membership.depart(departure_of(*keepsake.despawn, std::move(keepsake.values)));
            } else {
                membership.note_removed(keepsake.entity.slot, std::move(keepsake.values));
            }
        });
    }
    for (const auto& gone : notes_.despawned) {
        interests_.for_each_knower(gone.entity.slot, [&](Watch& watch) {
            change(watch, gone.entity.slot,
                   [&](Membership& membership) { membership.depart(departure_of(gone)); });
            // It may have been an anchor.
            if (watch.entry.is_narrow) {
                schedule_.notify(watch);
            }
        });
        interests_.forget(gone.entity.slot);
    }
    bound_departures();
}

void Watches::bound_departures() noexcept {
    const auto most = store_.memory().share(max_departure_bytes);
    if (departure_bound_ <= most) {
        return;
    }
    std::size_t holders = 0;
    departure_bound_ = 0;
    schedule_.for_each([&](const Watch& watch) {
        departure_bound_ += watch.membership_.departure_bytes();
        holders += watch.membership_.departure_bytes() > 0 ? 1 : 0;
    });
    if (departure_bound_ <= most) {
        return;
    }
    schedule_.for_each([&](Watch& watch) {
        if (watch.membership_.departure_bytes() * holders > most) {
            watch.invalidate();
            schedule_.notify(watch);
        }
    });
}

void Watches::take_in_schema() {
    if (!notes_.has_defined && notes_.retired.empty() && notes_.amended.empty()) {
        return;
    }
    topics_.rename(notes_.new_names, store_.world().catalog());
    schedule_.for_each([&](Watch& watch) {
        const auto uses = [&](ComponentId component) {
            return watch.view_->depends_on(aspect_of(component));
        };
        if (!watch.view_ || std::ranges::any_of(notes_.retired, uses) ||
            watch.view_->is_outdated(watch.subject(), store_.sight_of(watch.subject().rights))) {
            restart(watch);
            return;
        }
        for (const auto component : notes_.amended) {
            watch.described_.reset(index_of(component));
        }
        // An index may have come or gone.
        watch.must_search_ = watch.must_search_ || std::ranges::any_of(notes_.amended, uses);
        watch.needs_descriptions_ = true;
        schedule_.notify(watch);
    });
}

}  // namespace ecsd::watch
