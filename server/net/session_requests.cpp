// The part of Session that stages requests and runs them.

#include <algorithm>
#include <concepts>
#include <map>
#include <tuple>
#include <utility>
#include <variant>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "cluster/member.hpp"
#include "net/replicas/member_checks.hpp"
#include "net/session.hpp"
#include "net/statistics.hpp"

namespace ecsd::net {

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
        run_staged();
    }
    return {};
}

void Session::run_staged() {
    if (execute()) {
        drop_staged();
    } else {
        awaits_room_ = !restore_.is_reading() && !position_wait_.is_waiting();
    }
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
    if (open_request_ && !staged_.empty() && awaits_client &&
        service_.now() - last_staged_ >= timeout) {
        drop_staged();
        refuse(*open_request_,
               failure(ErrorCode::timed_out,
                       "the request's next frame did not come within {} seconds", timeout.count()));
    }
}

bool Session::is_refused_by_member(const commands::Request& request) {
    const auto number = request.last().number();
    if (const auto checked = check_for_member(request, is_status_only_); !checked) {
        refuse(number, checked.error());
        return true;
    }
    const Error* blockage = blockage_of(*service_.member, request);
    if (blockage == nullptr || is_status_only_ || outbox_.has_held()) {
        return false;
    }
    outbox_.push_committed(commands::refusal_frame(number, service_.member->committed_sequence(),
                                                   *blockage, &service_.buffers));
    account({.refusal = *blockage});
    return true;
}

bool Session::execute() {
    const commands::Request request{.frames = staged_,
                                    .client_name = peer_.name,
                                    .reply_room = service_.reply_room(),
                                    .client_id = peer_.id,
                                    .address = peer_.address,
                                    .connection = peer_.connection,
                                    .resumed_at = peer_.resumed_at,
                                    .takes_long_reply = true,
                                    .surroundings = this,
                                    .rights = peer_.rights};
    if (service_.member != nullptr && is_refused_by_member(request)) {
        return true;
    }
    const auto must_wait = is_status_only_ ? false : position_wait_.holds_back(request);
    if (!must_wait) {
        refuse(request.last().number(), must_wait.error());
        return true;
    }
    if (*must_wait) {
        return false;
    }
    if (const auto* command = request.history_command()) {
        ask_history(request, *command);
        return true;
    }
    const auto start = frame_began_;
    auto ran = run_on_store(request);
    if (!ran) {
        return false;
    }
    commands::Outcome& outcome = *ran;
    const auto finish = service_.now();
    service_.latency.add(finish - start);
    log_stream_.settle(outcome, finish);
    if (finish - start >= service_.store.limits().slow_time()) {
        remark_on_slowness(request, finish - start);
    }
    // With no reply, it is like any request that came too late, and the client sends it again.
    if (outcome.refusal && outcome.refusal->code == ErrorCode::shutting_down) {
        remark(log::Level::info, "gave up a request from", "the server is stopping");
        watch_stream_.settle(outcome);
        end({ErrorCode::shutting_down, "the server is shutting down"});
        return true;
    }
    if (outcome.refusal && outcome.refusal->code == ErrorCode::disk_full && !awaits_room_ &&
        service_.store.durability().is_congested()) {
        watch_stream_.settle(outcome);
        return false;
    }
    for (Frame& frame : outcome.reply) {
        outbox_.push(std::move(frame));
    }
    if (outcome.long_reply) {
        outbox_.push(std::move(outcome.long_reply));
    }
    account(outcome);
    watch_stream_.settle(outcome);
    send_updates();
    return true;
}

Result<void> Session::run(commands::Context& context, commands::HostCommand command) {
    return std::visit(
        [&]<class Action>([[maybe_unused]] const Action* action) -> Result<void> {
            if constexpr (std::same_as<Action, wire::Stats>) {
                write_statistics(service_, context);
                return {};
            } else if constexpr (std::same_as<Action, wire::ReadLog> ||
                                 std::same_as<Action, wire::WriteLog>) {
                return log_stream_.run(context, *action);
            } else {
                return watch_stream_.run(context, *action);
            }
        },
        command);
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

void Session::remark_on_slowness(const commands::Request& request, Instant::duration time) {
    std::map<std::string_view, std::uint64_t> counts;
    std::optional<std::uint32_t> index;
    std::ignore = request.for_each_command(index, [&](const wire::Command& command) {
        ++counts[wire::EnumNameAction(command.action_type())];
        return Result<void>{};
    });
    auto detail = fmt::format("request {} took {}", request.last().number(),
                              duration_text(std::chrono::floor<std::chrono::milliseconds>(time)));
    for (const auto& [action, count] : counts) {
        detail += fmt::format(", {} {}", count, action.empty() ? "unknown" : action);
    }
    if (const auto note = view(request.last().note()); !note.empty()) {
        detail += fmt::format(", with the note {}", in_quotes(note));
    }
    remark(log::Level::warn, "a slow request from", detail);
}

void Session::drop_staged() noexcept {
    staged_.clear();
    staged_bytes_ = 0;
    awaits_room_ = false;
    restore_.clear();
    position_wait_.clear();
}

}  // namespace ecsd::net
