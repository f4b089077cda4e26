#include "net/service.hpp"

#include "base/failure.hpp"
#include "cluster/member.hpp"
#include "net/session.hpp"
#include "replication/replica/replica.hpp"

namespace ecsd::net {

void serve_replica(Service& service, replication::Replica& replica) {
    service.replica = &replica;
    service.source = &replica.source();
    replica.events.on_new_epoch = [&service, &replica](bool is_seeded) {
        service.world_id = replica.world();
        service.epoch = replica.epoch();
        for (const auto& [connection, session] : service.sessions) {
            session->leave_epoch(is_seeded);
        }
    };
    replica.events.on_new_epoch(false);
}

void serve_member(Service& service, cluster::Member& member) {
    const auto tell_all = [&service](void (Session::*tell)(const Error&)) {
        return [&service, tell](const Error& why) {
            for (const auto& [connection, session] : service.sessions) {
                (session->*tell)(why);
            }
        };
    };
    service.member = &member;
    service.source = &member.replica().source();
    member.events.on_drain = tell_all(&Session::drain);
    member.events.on_dismiss = tell_all(&Session::dismiss);
    member.events.on_new_epoch = [&service, &member] {
        service.world_id = member.world();
        service.epoch = member.epoch();
    };
    member.events.on_new_epoch();
}

Result<void> check_position(const Service& service, WorldPosition position) {
    const auto now = service.store.sequence();
    if (position.epoch == service.epoch ? position.sequence <= now
                                        : service.store.commit_log().includes(position)) {
        return {};
    }
    return failure(ErrorCode::history_lost,
                   "sequence {} of epoch {:016x} is not in this world's history, which is at "
                   "sequence {} of epoch {:016x}",
                   number(position.sequence), position.epoch, number(now), service.epoch);
}

void wake_log_followers(const Service& service) {
    for (const auto connection : service.log_followers) {
        service.sessions.at(connection)->wake();
    }
}

bool go_on_with_round(Service& service, Instant::duration time) {
    constexpr std::chrono::milliseconds time_for_topic{10};
    const auto start = service.now();
    for (auto now = start; watch::Watch* watch = service.watches.call_next();) {
        now = service.sessions.at(watch->delivery.connection)->call(*watch, now);
        if (now - start >= time &&
            (now - start - time >= time_for_topic || !service.watches.is_amid_topic())) {
            return true;
        }
    }
    return false;
}

void wake_history_waiters(Service& service) {
    for (const auto connection : service.awaiting_history) {
        if (const auto found = service.sessions.find(connection); found != service.sessions.end()) {
            found->second->history_progressed();
        }
    }
    service.awaiting_history.clear();
}

}  // namespace ecsd::net
