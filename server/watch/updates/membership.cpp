#include "watch/updates/membership.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace ecsd::watch {

void Membership::note_removed(std::uint32_t slot, LastValues values) {
    const auto [kept, is_new] = removed_.try_emplace(slot);
    values.fill_from(*kept);
    departure_bytes_ += values.memory_bytes() + (is_new ? sizeof(Departure) : 0);
    departure_bytes_ -= kept->memory_bytes();
    *kept = std::move(values);
}

void Membership::depart(Departure departure) {
    const auto slot = departure.entity.slot;
    if (const auto* kept = removed_.find(slot)) {
        departure.values.fill_from(*kept);
        departure_bytes_ -= kept->memory_bytes() + sizeof(Departure);
        removed_.erase(slot);
    }
    departure_bytes_ += departures_.emplace_back(std::move(departure)).memory_bytes();
    members_.erase(slot);
}

void Membership::told(Sequence sequence, std::span<const Entity> entered,
                      std::size_t room_to_remember) {
    if (!entered.empty() || !departures_.empty()) {
        members_.insert(entered);
        members_.tighten();
        const auto bytes = sizeof(Told) + entered.size() * sizeof(Entity) + departure_bytes_;
        if (bytes > room_to_remember) {
            forget_updates();
        } else {
            told_.push_back(
                {sequence, {entered.begin(), entered.end()}, std::move(departures_), bytes});
            remembered_bytes_ += bytes;
        }
        departures_ = std::vector<Departure>();
    }
    sequences_.push_back(sequence);
    remembered_bytes_ += sizeof sequence;
    while (remembered_bytes_ > room_to_remember && sequences_.size() > 1) {
        forget_oldest();
    }
    settle();
}

void Membership::settle() noexcept {
    if (!removed_.empty()) {
        removed_ = {};
    }
    departure_bytes_ = 0;
}

void Membership::forget_oldest() noexcept {
    sequences_.pop_front();
    remembered_bytes_ -= sizeof(Sequence);
    for (; !told_.empty() && told_.front().sequence <= sequences_.front(); told_.pop_front()) {
        remembered_bytes_ -= told_.front().bytes;
    }
}

void Membership::forget() noexcept {
    members_ = {};
    departures_ = std::vector<Departure>();
    forget_updates();
    settle();
}

void Membership::forget_updates() noexcept {
    sequences_.clear();
    told_.clear();
    remembered_bytes_ = 0;
}

void Membership::reset(Sequence sequence, std::span<const Entity> members) {
    forget();
    members_.insert(members);
    told(sequence, {}, 0);
}

bool Membership::can_rewind(Sequence sequence) const noexcept {
    return std::ranges::binary_search(sequences_, sequence);
}

void Membership::rewind(Sequence sequence, const world::World& world) {
    std::map<Entity, Departure> gone;
    for (Departure& departure : std::exchange(departures_, {})) {
        departure_bytes_ -= departure.memory_bytes();
        gone[departure.entity] = std::move(departure);
    }
    for (; !told_.empty() && told_.back().sequence > sequence; told_.pop_back()) {
        remembered_bytes_ -= told_.back().bytes;
        for (const Entity entity : told_.back().entered) {
            if (gone.erase(entity) == 0) {
                members_.erase(entity.slot);
            }
        }
        for (Departure& departure : told_.back().left) {
            if (world.entities().contains(departure.entity)) {
                members_.insert({&departure.entity, 1});
                note_removed(departure.entity.slot, std::move(departure.values));
            } else {
                gone[departure.entity] = std::move(departure);
            }
        }
    }
    for (; sequences_.back() > sequence; sequences_.pop_back()) {
        remembered_bytes_ -= sizeof sequence;
    }
    for (auto& [entity, departure] : gone) {
        departure_bytes_ += departures_.emplace_back(std::move(departure)).memory_bytes();
    }
}

}  // namespace ecsd::watch
