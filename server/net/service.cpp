#include "net/service.hpp"

#include "net/session.hpp"

namespace ecsd::net {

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
