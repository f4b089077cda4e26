#include "net/service.hpp"

#include "net/session.hpp"

namespace ecsd::net {

void wake_log_followers(const Service& service) {
    for (const auto connection : service.log_followers) {
        service.sessions.at(connection)->wake();
    }
}

void call_due_watchers(Service& service, Instant now) {
    service.watches.call_due(now, [&](watch::Watch& watch) {
        service.sessions.at(watch.delivery.connection)->call(watch);
    });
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
