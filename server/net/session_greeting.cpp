// The parts of Session that take a connection's first frame.

#include <utility>

#include "base/failure.hpp"
#include "net/greeting.hpp"
#include "net/session.hpp"

namespace ecsd::net {

Result<void> Session::admit(const wire::Hello& hello) {
    auto welcome = greet(service_, hello, peer_);
    ECSD_TRY(welcome);
    ++service_.admitted_sessions;
    outbox_.push(std::move(*welcome));
    state_ = State::serving;
    fence_earlier_connections();
    remark(log::Level::debug, "welcomed");
    return {};
}

// Or a request still on its way over the old connection could run after its retry.
void Session::fence_earlier_connections() {
    if (!peer_.resumed_at) {
        return;
    }
    for (const auto& [number, other] : service_.sessions) {
        // Statistics show ids, so a reader could claim a writer's.
        if (other != this && other->peer_.id == peer_.id && other->peer_.rights <= peer_.rights) {
            other->end(failure(ErrorCode::superseded, "this client has resumed on connection {}",
                               peer_.connection));
            other->wake();
        }
    }
}

Error Session::unreadable_greeting(const Error& error) {
    if (opens_tls(reader_.pending().front())) {
        return failure(ErrorCode::malformed,
                       "the client began a TLS handshake, and this port does not speak TLS");
    }
    if (auto response = answer_http(reader_.pending(), &service_.buffers)) {
        outbox_.push(std::move(*response));
        remark(log::Level::warn, "turned away", "it sent an HTTP request");
        stop_serving();
    }
    return failure(ErrorCode::malformed,
                   "this is ecsd, and the first bytes are not its protocol: as a Hello, {}",
                   error.message);
}

}  // namespace ecsd::net
