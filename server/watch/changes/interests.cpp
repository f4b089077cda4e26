#include "watch/changes/interests.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "watch/watch.hpp"

namespace ecsd::watch {
namespace {

/// Looking up this many changed entities costs as much as a needless look by one watch.
constexpr std::size_t lookups_per_wake = 16;

/// The watch need not be there.
template <class Map, class Key>
void take_out(Map& map, Key key, const Watch& watch) noexcept {
    if (auto* watches = map.find(key)) {
        const auto others = std::ranges::remove(*watches, &watch);
        watches->erase(others.begin(), others.end());
        if (watches->empty()) {
            map.erase(key);
        }
    }
}

template <class Roster>
void wake_all(Roster& roster, const Interests::Visit& wake) {
    if (!roster.empty()) {
        for (const auto& [serial, watch] : roster) {
            wake(*watch);
        }
        // Or one watch that comes back would pay for the room of ten thousand, at every change.
        if (roster.size() < roster.capacity() / 8) {
            roster = {};
        }
        roster.clear();
    }
}

std::vector<std::uint32_t> slots_to_index(const Watch& watch) {
    std::vector<std::uint32_t> slots;
    const auto add = [&](std::uint32_t slot) { slots.push_back(slot); };
    slots.reserve(watch.members().size() + watch.lookout().anchors.size());
    if (const auto& listed = watch.subject().listed) {
        std::ranges::transform(*listed, std::back_inserter(slots), &Entity::slot);
    } else if (const auto& family = watch.lookout().gate->family; !family.empty()) {
        std::ranges::transform(family, std::back_inserter(slots), &Entity::slot);
        watch.members().for_each(add);
        std::ranges::sort(slots);
    } else {
        watch.members().for_each(add);
    }
    for (const auto& anchor : watch.lookout().anchors) {
        slots.insert(std::ranges::lower_bound(slots, anchor.entity.slot), anchor.entity.slot);
    }
    slots.erase(std::ranges::unique(slots).begin(), slots.end());
    return slots;
}

}  // namespace

void Interests::track(const View& view) {
    if (!view.aspects.empty()) {
        tracks_.resize(std::max(tracks_.size(), place_of(view.aspects.back()) + 1));
    }
    for (const auto aspect : view.aspects) {
        ++tracks_[place_of(aspect)].users;
    }
    components_.users += view.selection.others ? 1 : 0;
}

void Interests::untrack(const View& view) noexcept {
    const auto release = [&](std::size_t place) {
        if (!includes(static_cast<Aspect>(place))) {
            tracks_[place] = {};
        }
    };
    for (const auto aspect : view.aspects) {
        --tracks_[place_of(aspect)].users;
        release(place_of(aspect));
    }
    if (view.selection.others && --components_.users == 0) {
        components_ = {};
        for (std::size_t place = 0; place < tracks_.size(); ++place) {
            release(place);
        }
    }
}

Versions& Interests::versions_to_stamp(Aspect aspect) {
    tracks_.resize(std::max(tracks_.size(), place_of(aspect) + 1));
    return tracks_[place_of(aspect)].versions;
}

bool Interests::can_be_narrow(const Watch& watch) const noexcept {
    if (const auto& listed = watch.subject().listed) {
        return listed->size() <= most_indexed;
    }
    const auto& gate = watch.lookout().gate;
    return gate && watch.members().size() <= most_indexed &&
           (probes_.size() < most_probes ||
            std::ranges::count(probes_, gate->probe, &Probed::probe) > 0);
}

void Interests::update(Watch& watch, std::optional<std::span<const Entity>> entered) {
    Entry& entry = watch.entry;
    const bool is_narrow = can_be_narrow(watch);
    if (!entry.is_enlisted || is_narrow != entry.is_narrow) {
        remove(watch);
        entry.is_enlisted = true;
        entry.is_narrow = is_narrow;
        entered.reset();
        if (!is_narrow) {
            broad_[watch.serial()] = &watch;
        }
    }
    if (!is_narrow && entered) {
        std::ranges::for_each(*entered, [&](Entity entity) { known_.set(entity.slot); });
    } else if (!is_narrow) {
        watch.members().mark_in(known_);
    } else {
        if (!entered || watch.has_new_company()) {
            set_slots(watch, slots_to_index(watch));
        }
        if (!watch.subject().listed) {
            set_gate(watch, *watch.lookout().gate);
        }
    }
}

void Interests::set_slots(Watch& watch, std::vector<std::uint32_t> slots) {
    SmallList<std::uint32_t, 8> gone;
    SmallList<std::uint32_t, 8> come;
    std::ranges::set_difference(watch.entry.slots, slots, std::back_inserter(gone));
    std::ranges::set_difference(slots, watch.entry.slots, std::back_inserter(come));
    watch.entry.slots = std::move(slots);
    for (const auto slot : gone) {
        take_out(by_slot_, slot, watch);
    }
    for (const auto slot : come) {
        by_slot_[slot].push_back(&watch);
    }
}

void Interests::set_gate(Watch& watch, const Gate& gate) {
    Entry& entry = watch.entry;
    if (entry.probe == gate.probe && std::ranges::equal(entry.keys, gate.keys)) {
        return;
    }
    drop_gate(watch);
    auto probed = std::ranges::find(probes_, gate.probe, &Probed::probe);
    if (probed == probes_.end()) {
        probed = probes_.insert(probed, Probed{gate.probe});
    }
    entry.probe = gate.probe;
    ++probed->users;
    entry.keys = gate.keys;
    for (const auto key : gate.keys) {
        probed->by_key[key].push_back(&watch);
    }
}

void Interests::drop_gate(Watch& watch) noexcept {
    if (const auto probe = std::exchange(watch.entry.probe, std::nullopt)) {
        const auto probed = std::ranges::find(probes_, *probe, &Probed::probe);
        for (const auto key : watch.entry.keys) {
            take_out(probed->by_key, key, watch);
        }
        if (--probed->users == 0) {
            probes_.erase(probed);
        }
    }
}

void Interests::await(Watch& watch) {
    const View& view = *watch.view();
    // A gate that is made from the one `under` finds every change that can matter to that.
    const auto& gate = watch.lookout().gate;
    const bool finds_far = view.far_reads == 1 && gate && !gate->family.empty();
    const auto join = [&](Track& track, bool is_far) {
        const bool awaits_own = watch.entry.is_narrow && (!is_far || finds_far);
        (awaits_own ? track.awaiting_own : track.awaiting_any).try_emplace(watch.serial(), &watch);
    };
    for (const auto aspect : view.aspects) {
        join(tracks_[place_of(aspect)], std::ranges::binary_search(view.far_aspects, aspect));
    }
    if (view.selection.others) {
        join(components_, false);
    }
}

void Interests::remove(Watch& watch) noexcept {
    if (!watch.entry.is_enlisted) {
        return;
    }
    const auto leave = [&](Track& track) {
        track.awaiting_any.erase(watch.serial());
        track.awaiting_own.erase(watch.serial());
    };
    for (const auto aspect : watch.view()->aspects) {
        leave(tracks_[place_of(aspect)]);
    }
    leave(components_);
    broad_.erase(watch.serial());
    for (const auto slot : watch.entry.slots) {
        take_out(by_slot_, slot, watch);
    }
    drop_gate(watch);
    watch.entry = {};
}

void Interests::find_concerned(const world::World& world, Aspect aspect,
                               std::span<const std::uint32_t> slots, const Visit& wake) {
    Track& track = tracks_[place_of(aspect)];
    const bool is_component = aspect >= Aspect::first_component;
    const auto narrow =
        track.awaiting_own.size() + (is_component ? components_.awaiting_own.size() : 0);
    if (slots.size() > narrow * lookups_per_wake) {
        find_concerned(aspect, wake);
        return;
    }
    wake_all(track.awaiting_any, wake);
    if (is_component) {
        wake_all(components_.awaiting_any, wake);
    }
    for (const auto slot : slots) {
        find_own(world, aspect, slot, wake);
    }
}

void Interests::find_concerned(Aspect aspect, const Visit& wake) {
    wake_all(tracks_[place_of(aspect)].awaiting_any, wake);
    wake_all(tracks_[place_of(aspect)].awaiting_own, wake);
    if (aspect >= Aspect::first_component) {
        wake_all(components_.awaiting_any, wake);
        wake_all(components_.awaiting_own, wake);
    }
}

void Interests::find_own(const world::World& world, Aspect aspect, std::uint32_t slot,
                         const Visit& wake) const {
    const auto awaits = [&](const Watch& watch) {
        return watch.is_quiet() && watch.view()->depends_on(aspect);
    };
    if (const auto* watches = by_slot_.find(slot)) {
        for (Watch* watch : *watches) {
            if (awaits(*watch)) {
                wake(*watch);
            }
        }
    }
    for (const Probed& probed : world.is_live(slot) ? probes_ : std::span<const Probed>{}) {
        const auto key = probed.probe.key_of(world, slot);
        if (const auto* watches = key ? probed.by_key.find(*key) : nullptr) {
            for (Watch* watch : *watches) {
                if (awaits(*watch) && watch->lookout().gate->lets_through(world, slot)) {
                    wake(*watch);
                }
            }
        }
    }
}

std::size_t Interests::memory_bytes() const noexcept {
    std::size_t bytes = known_.memory_bytes() + broad_.memory_bytes() + by_slot_.memory_bytes();
    for (const Track& track : tracks_) {
        bytes += track.versions.memory_bytes() + track.awaiting_any.memory_bytes() +
                 track.awaiting_own.memory_bytes();
    }
    for (const Probed& probed : probes_) {
        bytes += probed.by_key.memory_bytes();
    }
    return bytes;
}

}  // namespace ecsd::watch
