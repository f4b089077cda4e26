#include "http/places.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace ecsd::http {

void Places::enter(Place& place) {
    places_.push_back(&place);
    if (!reduce([](const Place&) -> std::size_t { return 1; }, max_places_, place)) {
        drop(place);
    }
}

void Places::leave(const Place& place) {
    std::erase(places_, &place);
}

bool Places::make_room_for(const Place& grown) {
    return reduce([](const Place& place) { return place.bytes; }, max_bytes_, grown);
}

void Places::drop_overdue(Clock::time_point now) {
    for (Place* place : std::vector(places_)) {
        if (place->deadline && *place->deadline <= now) {
            drop(*place);
        }
    }
}

bool Places::reduce(Weight weight, std::size_t limit, const Place& spared) {
    std::size_t total = 0;
    for (const Place* place : places_) {
        total += weight(*place);
    }
    while (total > limit) {
        Place* loser = choose_loser(weight, spared);
        if (loser == nullptr) {
            return false;
        }
        total -= weight(*loser);
        drop(*loser);
    }
    return true;
}

Place* Places::choose_loser(Weight weight, const Place& spared) const {
    std::map<std::string_view, std::size_t> shares;
    std::vector<Place*> candidates;
    for (Place* place : places_) {
        if (place->deadline && weight(*place) > 0) {
            shares[place->party] += weight(*place);
            candidates.push_back(place);
        }
    }
    std::erase(candidates, &spared);
    // Of equals, this gives the first.
    const auto loser = std::ranges::max_element(
        candidates, {}, [&](const Place* place) { return shares[place->party]; });
    return loser == candidates.end() ? nullptr : *loser;
}

void Places::drop(Place& place) {
    leave(place);
    place.on_loss();
}

}  // namespace ecsd::http
