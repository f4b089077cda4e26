#include "session.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "failure.hpp"
#include "statistics.hpp"
#include "text.hpp"

namespace ecsd::net {
namespace {

/// However short memory is, a client can send this much: it may be the despawn that frees some.
constexpr std::size_t max_unmetered_frame_bytes = 64 * kibibyte;

}  // namespace

Session::Session(Service& service, std::string address, std::string host,
                 std::function<void()> wake)
    : service_(service),
      peer_{++service.last_connection, std::move(address), std::move(host)},
      wake_(std::move(wake)),
      last_progress_(service.now()),
      reader_(&service.buffers),
      outbox_(service.store.history(), &service.store.memory()),
      log_stream_(service, peer_),
      watch_stream_(service, peer_) {
    service.sessions.emplace(peer_.connection, this);
}

Session::~Session() {
    service_.admitted_sessions -= is_admitted() ? 1 : 0;
    service_.sessions.erase(peer_.connection);
    service_.store.history().disconnected(peer_.connection);
}

std::span<std::byte> Session::input_space() {
    if (state_ == State::serving) {
        last_progress_ = service_.now();
    }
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
    if (!had_work) {
        return;
    }
    const auto deadline = service_.now() + turn_length;
    for (std::size_t i = 0; i == 0 || (i < frames_per_turn && has_work()); ++i) {
        if (const auto taken = take_frame(); !taken) {
            end(taken.error());
        }
        // Finding that no frame is left costs nothing, and saves the client a second turn.
        if (!reader_.pending().empty() && service_.now() >= deadline) {
            break;
        }
    }
}

void Session::send_news() {
    watch_stream_.send_updates(outbox_);
    log_stream_.send_new_lines(outbox_);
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
    const bool is_first = state_ == State::greeting;
    auto next = next_frame();
    ECSD_TRY(next);
    if (!*next) {
        wants_input_ = true;
        return {};
    }
    const auto message = (*next)->verify();
    ECSD_TRY(message);

    if (const auto* hello = (*message)->body_as_Hello(); is_first && hello != nullptr) {
        return admit(*hello);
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

Result<void> Session::take_request(Frame frame) {
    const auto& request = *frame.message().body_as_Request();
    const auto number = request.number();
    const bool more = request.more();
    if (open_request_ && *open_request_ != number) {
        return failure(ErrorCode::malformed,
                       "request {} began before request {} had its last frame", number,
                       *open_request_);
    }
    const bool was_refused = open_request_ && staged_.empty();
    open_request_ = more ? std::optional{number} : std::nullopt;
    if (was_refused) {
        return {};
    }

    // The smallest frame takes a block of a kibibyte.
    staged_bytes_ += std::max(frame.size(), kibibyte);
    staged_.push_back(std::move(frame));
    if (const auto fits = check_staged(); !fits) {
        drop_staged();
        refuse(number, fits.error());
    } else if (more) {
        last_staged_ = service_.now();
    } else {
        execute();
        drop_staged();
    }
    return {};
}

Result<void> Session::check_staged() const {
    if (const auto limit = service_.store.limits().request_bytes; staged_bytes_ > limit) {
        return failure(ErrorCode::limit_exceeded,
                       "the request is larger than {} (--max-request-bytes)", byte_size(limit));
    }
    if (open_request_ && staged_bytes_ > least_buffer_bytes && service_.buffer_room() == 0) {
        return failure(
            ErrorCode::limit_exceeded,
            "clients' buffers have reached {} (--max-buffer-bytes); try again, or send less",
            byte_size(service_.limits.buffer_bytes));
    }
    if (const auto& limit = service_.store.memory();
        open_request_ && limit.is_strained() &&
        staged_bytes_ > std::min(least_buffer_bytes, limit.room(memory::Use::work))) {
        return limit.refusal(memory::Use::work);
    }
    return {};
}

void Session::check_staging_progress() {
    // A frame that is on its way has its own time-out, and a wait for the server has none.
    const bool awaits_client = wants_input_ ? reader_.pending().empty() : outbox_.is_full();
    const auto timeout = service_.limits.stall_timeout;
    if (!staged_.empty() && awaits_client && service_.now() - last_staged_ >= timeout) {
        drop_staged();
        refuse(*open_request_,
               failure(ErrorCode::timed_out,
                       "the request's next frame did not come within {} seconds", timeout.count()));
    }
}

void Session::execute() {
    const bool is_reader = peer_.rights != Rights::full;
    const Id id = is_reader ? service_.readers_id : peer_.id;
    const commands::Request request{.frames = staged_,
                                    .client_name = peer_.name,
                                    .reply_room = service_.reply_room(),
                                    .client_id = id,
                                    .address = peer_.address,
                                    .connection = peer_.connection,
                                    .resumed_at = peer_.resumed_at,
                                    .takes_long_reply = true};
    if (is_reader) {
        if (const auto allowed = check_only_reads(request); !allowed) {
            refuse(request.last().number(), allowed.error());
            return;
        }
    }
    if (const auto* command = request.history_command()) {
        ask_history(request, *command);
        return;
    }
    const auto start = service_.now();
    auto outcome = service_.store.execute(request, *this);
    const auto now = service_.now();
    service_.latency.add(now - start);
    log_stream_.settle(outcome, now);
    for (Frame& frame : outcome.reply) {
        outbox_.push(std::move(frame));
    }
    if (outcome.long_reply) {
        outbox_.push(std::move(outcome.long_reply));
    }
    account(outcome);
    watch_stream_.settle(outcome);
    watch_stream_.send_updates(outbox_);
}

Result<void> Session::run(commands::Context& context, const wire::Command& command) {
    switch (command.action_type()) {
        case wire::Action::Stats:
            write_statistics(service_, context);
            return {};
        case wire::Action::ReadLog:
            return log_stream_.run(context, *command.action_as_ReadLog());
        case wire::Action::WriteLog:
            return log_stream_.run(context, *command.action_as_WriteLog());
        case wire::Action::Watch:
            return watch_stream_.run(context, *command.action_as_Watch());
        case wire::Action::Unwatch:
            return watch_stream_.run(context, *command.action_as_Unwatch());
        default:
            return failure(ErrorCode::unsupported_feature,
                           "command type {} is unknown to this server",
                           static_cast<int>(command.action_type()));
    }
}

void Session::refuse(std::uint64_t number, const Error& error) {
    outbox_.push(
        commands::refusal_frame(number, service_.store.sequence(), error, &service_.buffers));
    account({.refusal = error});
}

void Session::account(const commands::Outcome& outcome) {
    for (Counters* counters : {&counters_, &service_.counters}) {
        ++counters->requests;
        counters->refused += outcome.refusal ? 1 : 0;
        counters->stale_handles += outcome.bad_handles.count;
    }
    if (outcome.refusal) {
        // A compare-and-set that loses is routine, and must not use up the client's allowance.
        const bool routine = outcome.refusal->code == ErrorCode::expectation_failed;
        remark(routine ? log::Level::debug : log::Level::warn, "refused", outcome.refusal->message);
    } else if (const auto& first = outcome.bad_handles.first_skipped) {
        remark(log::Level::info,
               fmt::format("skipped {} of the handles from", outcome.bad_handles.count),
               first->message);
    }
}

void Session::end(const Error& reason) {
    if (is_ending()) {
        return;
    }
    if (reason.code != ErrorCode::shutting_down) {
        remark(log::Level::warn, "disconnected", reason.message);
    }
    log_stream_.send_new_lines(outbox_);
    FrameBuilder frame(&service_.buffers);
    outbox_.push(frame.finish(commands::encode_error(frame.builder(), reason)));
    stop_serving();
}

bool Session::check_progress() {
    const auto waited = service_.now() - last_progress_;
    const auto& limits = service_.limits;
    if (is_ending()) {
        return waited < (is_admitted() ? limits.stall_timeout : limits.hello_timeout);
    }
    if (state_ == State::greeting && waited >= limits.hello_timeout) {
        end(failure(ErrorCode::timed_out, "no whole Hello arrived within {} seconds",
                    limits.hello_timeout.count()));
    } else if (wants_input_ && !reader_.pending().empty() && waited >= limits.stall_timeout) {
        end(failure(ErrorCode::timed_out, "a frame stopped after {} bytes, {} seconds ago",
                    reader_.pending().size(), limits.stall_timeout.count()));
    }
    check_staging_progress();
    return true;
}

std::size_t Session::memory_bytes() const noexcept {
    return reader_.capacity() + staged_bytes_ + outbox_.memory_bytes();
}

void Session::drop_staged() noexcept {
    staged_.clear();
    staged_bytes_ = 0;
}

void Session::stop_serving() noexcept {
    state_ = State::ending;
    last_progress_ = service_.now();
    drop_staged();
    watch_stream_.close();
}

void Session::remark(log::Level level, std::string_view what, std::string_view detail) {
    if (service_.log.enabled(level)) {
        const auto text =
            fmt::format("{} {}{}{}", what, peer_.label(), detail.empty() ? "" : ": ", detail);
        service_.log.write_about(peer_.source(), level, text, service_.now());
    }
}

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

}  // namespace ecsd::net
