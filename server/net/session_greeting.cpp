// The parts of Session that take a connection's first frame.

#include <memory>
#include <utility>

#include "base/failure.hpp"
#include "net/greeting.hpp"
#include "net/session.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::net {

Result<void> Session::take_greeting(Frame greeting) {
    if (!service_.tokens.is_guess(view(greeting.message().body_as_Hello()->token()))) {
        return admit(std::move(greeting));
    }
    held_ = std::make_unique<HeldGreeting>(std::move(greeting), *this);
    return is_ready() ? take_held_greeting() : Result<void>{};
}

Result<void> Session::take_held_greeting() {
    const auto held = std::move(held_);
    if (held->guess.state() == access::Guess::State::turned_away) {
        return failure(ErrorCode::limit_exceeded, "{}", access::too_many_guesses);
    }
    if (service_.tokens.find(view(held->frame.message().body_as_Hello()->token()))) {
        held->guess.was_right(service_.now());
    }
    return admit(std::move(held->frame));
}

Result<void> Session::admit(Frame greeting) {
    const auto& hello = *greeting.message().body_as_Hello();
    const auto must_wait = position_wait_.holds_back(hello, peer_);
    ECSD_TRY(must_wait);
    if (*must_wait) {
        waiting_greeting_ = std::move(greeting);
        return {};
    }
    auto welcome = greet(service_, hello, peer_);
    ECSD_TRY(welcome);
    ++service_.admitted_sessions;
    state_ = State::serving;
    is_status_only_ = is_status_only(service_, hello);
    if (hello.past() != nullptr) {
        outbox_.hold_frames(true);
        return turn_to_past(greeting, std::move(*welcome));
    }
    outbox_.push(std::move(*welcome));
    outbox_.hold_frames(!is_status_only_);
    fence_earlier_connections();
    remark(log::Level::debug, "welcomed");
    return {};
}

// Or a request still on its way over the old connection could run after its retry.
void Session::fence_earlier_connections() {
    if (!peer_.resumed_at || is_status_only_) {
        return;
    }
    for (const auto& [number, other] : service_.sessions) {
        // Statistics show ids, so one token's client could claim another's.
        if (other != this && !other->past_ && !other->is_status_only_ &&
            other->peer_.id == peer_.id && other->is_admitted() &&
            other->peer_.rights->token == peer_.rights->token) {
            // The Hello of an attempt that the client gave up on may be read after that of its
            // next.
            const bool is_late = peer_.connection < other->peer_.connection;
            Session& earlier = is_late ? *this : *other;
            earlier.end(failure(ErrorCode::superseded, "this client has resumed on connection {}",
                                (is_late ? other->peer_ : peer_).connection));
            earlier.wake();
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
        remark(log::Level::warn, "turned away",
               "it sent an HTTP request; a WebSocket needs --listen ws:HOST:PORT or wss:HOST:PORT");
        stop_serving();
    }
    return failure(ErrorCode::malformed,
                   "this is ecsd, and the first bytes are not its protocol: as a Hello, {}",
                   error.message);
}

}  // namespace ecsd::net
