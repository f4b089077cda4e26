#include "net/session.hpp"

#include <new>
#include <utility>

#include "base/failure.hpp"

namespace ecsd::net {
namespace {

/// However short memory is, a client can send this much: it may be the despawn that frees some.
constexpr std::size_t max_unmetered_frame_bytes = 64 * kibibyte;

}  // namespace

Session::Session(Service& service, std::string address, std::string host,
                 std::function<void()> wake, PeerProbe probe)
    : service_(service),
      peer_{.connection = ++service.last_connection,
            .address = std::move(address),
            .host = std::move(host),
            .probe = std::move(probe)},
      wake_(std::move(wake)),
      last_progress_(service.now()),
      reader_(&service.buffers),
      outbox_(service.store.durability(), &service.store.memory()),
      log_stream_(service, peer_),
      watch_stream_(service, peer_, *this),
      replica_stream_(service),
      position_wait_(service) {
    service.sessions.emplace(peer_.connection, this);
    // A member must be able to turn a client away while nothing can be committed.
    outbox_.hold_frames(service.member == nullptr);
}

Session::~Session() {
    service_.admitted_sessions -= is_admitted() ? 1 : 0;
    service_.sessions.erase(peer_.connection);
    service_.store.admin().disconnected(peer_.connection);
}

std::span<std::byte> Session::input_space() {
    return reader_.space();
}

void Session::received(std::size_t count) {
    reader_.received(count);
    wants_input_ = false;
}

void Session::input_ended() {
    if (is_ending()) {
        return;
    }
    if (const auto arrived = reader_.pending().size(); arrived > 0) {
        const auto size = reader_.next_size();
        end(failure(ErrorCode::malformed, "the input ended {} bytes into a frame{}", arrived,
                    size ? fmt::format(" of {}", *size) : "'s size"));
        return;
    }
    if (!staged_.empty()) {
        remark(log::Level::info, "discarded an unfinished request from", "it disconnected");
    }
    remark(log::Level::debug, "said goodbye to");
    stop_serving();
}

void Session::sent(std::size_t count) {
    outbox_.consume(count);
    if (is_ending()) {
        last_progress_ = service_.now();
    } else if (!has_work()) {
        send_news();
    }
}

void Session::take_turn() {
    // If news then fills the outbox, one frame is still taken: it must not starve requests.
    const bool had_work = has_work();
    if (!is_ending()) {
        send_news();
    }
    if (!had_work || is_ending()) {
        return;
    }
    frame_began_ = service_.now();
    const auto deadline = frame_began_ + turn_length;
    for (std::size_t i = 0; i == 0 || (i < frames_per_turn && has_work()); ++i) {
        if (const auto taken = take_frame(); !taken) {
            end(taken.error());
        }
        // Finding that no frame is left costs nothing, and saves the client a second turn.
        if (!reader_.pending().empty()) {
            frame_began_ = service_.now();
            if (frame_began_ >= deadline) {
                break;
            }
        }
    }
}

// An update that is lost, or cut short, must be the last thing on its connection.
Instant Session::call(watch::Watch& watch, Instant now) noexcept {
    try {
        wake();
        return watch_stream_.call(watch, now, outbox_);
    } catch (const std::bad_alloc&) {
        stop_serving();
        return service_.now();
    }
}

void Session::send_news() {
    relay_from_past();
    if (replica_stream_.is_open()) {
        if (const auto sent = replica_stream_.send(outbox_); !sent) {
            end(sent.error());
        }
    }
    send_updates();
    log_stream_.send_new_lines(outbox_);
}

void Session::send_updates() {
    if (!watch_stream_.send_updates(outbox_)) {
        wake();
    }
}

Result<std::optional<Frame>> Session::next_frame() {
    if (state_ == State::greeting) {
        auto next = reader_.next(max_greeting_bytes);
        if (!next) {
            return unreadable_greeting(next.error());
        }
        return next;
    }
    const auto read = [&]() -> Result<std::optional<Frame>> {
        auto next = reader_.next(service_.limits.frame_bytes);
        if (!next) {
            return failure(next.error().code, "{} (--max-frame-bytes)", next.error().message);
        }
        return next;
    };
    if (reader_.next_size() <= max_unmetered_frame_bytes) {
        return read();
    }
    try {
        const auto ceiling = service_.store.memory().enforce(memory::Use::input);
        return read();
    } catch (const std::bad_alloc& failed) {
        return service_.store.memory().refusal(failed);
    }
}

Result<void> Session::take_frame() {
    if (position_wait_.is_waiting() && state_ == State::greeting) {
        return admit(std::move(waiting_greeting_));
    }
    if (awaits_room_ || restore_.answer() || position_wait_.is_waiting()) {
        run_staged();
        return {};
    }
    if (held_) {
        return take_held_greeting();
    }
    const bool is_first = state_ == State::greeting;
    auto next = next_frame();
    ECSD_TRY(next);
    if (!*next) {
        wants_input_ = true;
        // Only a frame that has begun can stall.
        if (state_ == State::serving && !reader_.pending().empty()) {
            last_progress_ = service_.now();
        }
        return {};
    }
    if (past_) {
        return relay_to_past(std::move(**next));
    }
    const auto message = (*next)->verify();
    ECSD_TRY(message);

    if (is_first && (*message)->body_as_Hello() != nullptr) {
        return take_greeting(std::move(**next));
    }
    if (const auto* piece = (*message)->body_as_Replication(); !is_first && piece != nullptr) {
        return take_from_replica(*piece);
    }
    if (replica_stream_.is_open()) {
        return failure(ErrorCode::malformed, "expected a Replication message");
    }
    if (!is_first && (*message)->body_as_Request() != nullptr) {
        return take_request(std::move(**next));
    }
    if (const auto* taken = (*message)->body_as_Taken(); !is_first && taken != nullptr) {
        watch_stream_.take(*taken);
        return {};
    }
    return failure(ErrorCode::malformed, "expected a {} message", is_first ? "Hello" : "Request");
}

Result<void> Session::take_from_replica(const wire::Replication& piece) {
    if (!replica_stream_.is_open()) {
        ECSD_TRY(replica_stream_.check(peer_));
        if (counters_.requests > 0 || open_request_) {
            return failure(ErrorCode::malformed, "a replica's connection takes no requests");
        }
        ECSD_TRY(replica_stream_.open(wake_, is_status_only_));
        remark(log::Level::info, "is followed by");
    }
    return replica_stream_.take(piece);
}

void Session::end(const Error& reason) {
    if (is_ending()) {
        return;
    }
    if (reason.code != ErrorCode::shutting_down) {
        // Clients find a cluster's leader by trying its members.
        const bool is_routine = reason.code == ErrorCode::not_leader;
        remark(is_routine ? log::Level::debug : log::Level::warn, "disconnected", reason.message);
    }
    log_stream_.send_new_lines(outbox_);
    FrameBuilder frame(&service_.buffers);
    outbox_.push(frame.finish(commands::encode_error(frame.builder(), reason)));
    stop_serving();
}

void Session::revoke(const Error& reason) {
    log_stream_.stop_following();
    end(reason);
    wake();
}

void Session::drain(const Error& reason) {
    if (is_status_only_) {
        return;
    }
    if (awaits_answer_) {
        farewell_ = std::make_unique<Error>(reason);
    } else if (state_ == State::serving || position_wait_.is_waiting()) {
        end(reason);
        wake();
    }
}

// An `Error` would say that the requests without replies had changed nothing.
void Session::dismiss(const Error& reason) {
    if (outbox_.drop_held() || (awaits_answer_ && !is_status_only_)) {
        stop_serving();
        wake();
    }
    outbox_.hold_frames(false);
    drain(reason);
}

// A reply has a sequence number and no epoch, so a connection can show only one epoch.
void Session::leave_epoch(bool is_seeded) {
    if (state_ == State::serving && (is_seeded || (!past_ && !replica_stream_.is_open()))) {
        end(failure(ErrorCode::shutting_down, "{}; connect again",
                    is_seeded ? "this replica has been seeded again"
                              : "this replica's leader has restarted"));
        wake();
    }
}

bool Session::check_progress() {
    const auto waited = service_.now() - last_progress_;
    const auto& limits = service_.limits;
    if (is_ending()) {
        return waited < (is_admitted() ? limits.stall_timeout : limits.hello_timeout);
    }
    if (restore_.is_reading() && has_client_gone()) {
        remark(log::Level::info, "gave up a restore for", "it disconnected");
        stop_serving();
    } else if (state_ == State::greeting && !held_ && !position_wait_.is_waiting() &&
               waited >= limits.hello_timeout) {
        end(failure(ErrorCode::timed_out, "no whole Hello arrived within {} seconds",
                    limits.hello_timeout.count()));
    } else if (wants_input_ && !reader_.pending().empty() && waited >= limits.stall_timeout) {
        end(failure(ErrorCode::timed_out, "a frame stopped after {} bytes, {} seconds ago",
                    reader_.pending().size(), limits.stall_timeout.count()));
    }
    position_wait_.make_due();
    check_staging_progress();
    // Its input is not being read, so its end would not show there.
    return !(past_ && past_->is_full() && has_client_gone());
}

std::size_t Session::memory_bytes() const noexcept {
    return reader_.capacity() + staged_bytes_ + outbox_.memory_bytes();
}

void Session::stop_serving() noexcept {
    state_ = State::ending;
    last_progress_ = service_.now();
    held_.reset();
    drop_staged();
    watch_stream_.close();
    past_.reset();
    replica_stream_.close();
}

void Session::remark(log::Level level, std::string_view what, std::string_view detail) {
    if (service_.log.enabled(level)) {
        const auto text =
            fmt::format("{} {}{}{}", what, peer_.label(), detail.empty() ? "" : ": ", detail);
        service_.log.write_about(peer_.source(), level, text, service_.now());
    }
}

}  // namespace ecsd::net
