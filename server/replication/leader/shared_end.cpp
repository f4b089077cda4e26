#include "replication/leader/shared_end.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>

namespace ecsd::replication {
namespace {

/// Where the epoch with this number begins, or the journal's end if it has no more. Nothing if only
/// a snapshot of format 1 has told of that epoch.
std::optional<journal::Place> place_before(const Outline& journal, std::size_t number) {
    if (number == journal.epochs.size()) {
        return journal.end;
    }
    const auto& epoch = journal.epochs[number];
    return epoch.index > 0 ? std::optional{journal::Place{epoch.index - 1, epoch.start}}
                           : std::nullopt;
}

}  // namespace

SharedEnd find_shared_end(const Outline& leader, const Outline& follower) {
    std::size_t leaders_next = 0;
    std::size_t followers_next = follower.epochs.size();
    for (; followers_next > 0; --followers_next) {
        const auto found = std::ranges::find(leader.epochs, follower.epochs[followers_next - 1].id,
                                             &journal::Ledger::Epoch::id);
        if (found != leader.epochs.end()) {
            leaders_next = static_cast<std::size_t>(found - leader.epochs.begin()) + 1;
            break;
        }
    }
    // With no epoch in common, they can share only what comes before the leader's first.
    const auto leaders = place_before(leader, leaders_next);
    const auto followers = leaders_next > 0 ? place_before(follower, followers_next) : follower.end;
    if (!leaders || !followers) {
        return {follower.end, false};
    }
    const auto place = std::ranges::min(*leaders, *followers, {}, &journal::Place::index);
    return {place, leaders_next > 0 || place.index == 0};
}

}  // namespace ecsd::replication
