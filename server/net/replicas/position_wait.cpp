#include "net/replicas/position_wait.hpp"

#include <algorithm>
#include <utility>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "cluster/member.hpp"
#include "net/greeting.hpp"
#include "replication/replica/replica.hpp"

namespace ecsd::net {

// Whoever is to be refused for another reason hears that at once.
Result<bool> PositionWait::holds_back(const wire::Hello& hello, const Peer& peer) {
    if (service_.member != nullptr) {
        return wait_for_term(hello, peer);
    }
    const auto* world = hello.world();
    if (service_.replica == nullptr || !authenticate(service_, hello, peer) ||
        (world != nullptr && service_.replica->is_ready() &&
         Id{world->high(), world->low()} != service_.world_id)) {
        wait_.reset();
        return false;
    }
    const auto* search = hello.past() != nullptr ? hello.past()->search() : nullptr;
    std::optional<WorldPosition> wanted;
    for (const auto* position :
         {hello.position(), search != nullptr ? search->resume() : nullptr}) {
        if (position != nullptr && (!wanted || service_.replica->includes(*wanted))) {
            wanted = {position->epoch(), Sequence{position->sequence()}};
        }
    }
    return wait_for(wanted);
}

Result<bool> PositionWait::holds_back(const commands::Request& request) {
    const auto* given = request.last().not_before();
    // A replica never runs a write, and no other refusal may pass for the answer to its retry.
    if (given == nullptr || (service_.replica != nullptr && request.has_writes())) {
        return false;
    }
    const WorldPosition position{given->epoch(), Sequence{given->sequence()}};
    if (service_.replica != nullptr) {
        if (auto must_wait = wait_for(position); !must_wait || *must_wait) {
            return must_wait;
        }
    }
    ECSD_TRY(check_position(service_, position));
    return false;
}

// A Welcome has a position, and a refusal may say that a position is lost. So both are reads.
Result<bool> PositionWait::wait_for_term(const wire::Hello& hello, const Peer& peer) {
    cluster::Member& member = *service_.member;
    const auto wait = std::exchange(wait_, std::nullopt);
    if (is_status_only(service_, hello) || !authenticate(service_, hello, peer)) {
        return false;
    }
    if (!member.is_serving()) {
        return member.redirection();
    }
    if (wait && member.is_confirmed(wait->probe)) {
        return false;
    }
    wait_ = {.probe = wait ? wait->probe : member.probe()};
    return true;
}

Result<bool> PositionWait::wait_for(const std::optional<WorldPosition>& position) {
    replication::Replica& replica = *service_.replica;
    const auto wait = std::exchange(wait_, std::nullopt);
    if (replica.is_ready() &&
        (!position || replica.includes(*position) || !replica.may_reach(*position) ||
         (wait && replica.has_all_as_of(wait->probe)))) {
        return false;
    }
    const auto limit = service_.limits.lag_wait;
    if (!wait) {
        wait_ = {service_.now() + limit, replica.probe()};
    } else if (service_.now() < wait->deadline) {
        wait_ = {wait->deadline, wait->probe};
    } else if (!replica.is_ready()) {
        return failure(ErrorCode::behind, "this replica is still being seeded; try again");
    } else {
        return failure(ErrorCode::behind,
                       "this replica is at {}, and did not reach {} within {} (--max-lag-wait); "
                       "try again, or ask its leader",
                       to_string(WorldPosition{service_.epoch, service_.store.sequence()}),
                       to_string(position.value()), duration_text(limit));
    }
    auto& first = service_.first_lag_deadline;
    first = std::min(first.value_or(Instant::max()), wait_->deadline);
    return true;
}

}  // namespace ecsd::net
