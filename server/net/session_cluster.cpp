// The parts of Session that serve a client of a cluster's member.

#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "cluster/member.hpp"
#include "net/greeting.hpp"
#include "net/session.hpp"

namespace ecsd::net {
namespace {

bool moves_leader(const wire::Command& command) {
    return command.action_type() == wire::Action::Handover ||
           command.action_type() == wire::Action::Recover;
}

Result<void> check_for_status_only(const wire::Command& command) {
    if (moves_leader(command) || command.action_type() == wire::Action::Stats ||
        command.action_type() == wire::Action::ReadLog) {
        return {};
    }
    return failure(ErrorCode::not_leader, "a connection that is `status_only` cannot send {}",
                   wire::EnumNameAction(command.action_type()));
}

}  // namespace

// A Welcome has a position, and a refusal may say that a position is lost. So both are reads.
Result<bool> Session::must_wait_for_term(const wire::Hello& hello) {
    cluster::Member& member = *service_.member;
    const auto wait = std::exchange(position_wait_, std::nullopt);
    if (is_status_only(service_, hello) || !authenticate(service_, hello, peer_)) {
        return false;
    }
    if (!member.is_serving()) {
        return member.redirection();
    }
    if (wait && member.is_confirmed(wait->probe)) {
        return false;
    }
    position_wait_ = {.probe = wait ? wait->probe : member.probe()};
    return true;
}

bool Session::is_refused_by_member(const commands::Request& request) {
    const cluster::Member& member = *service_.member;
    std::optional<std::uint32_t> index;
    auto checked = request.for_each_command(index, [&](const wire::Command& command) {
        if (is_status_only_) {
            return check_for_status_only(command);
        }
        return moves_leader(command)
                   ? failure(ErrorCode::invalid_argument, "{} needs a `status_only` connection",
                             wire::EnumNameAction(command.action_type()))
                   : Result<void>{};
    });
    const auto number = request.last().number();
    if (!checked) {
        refuse(number, checked.error());
        return true;
    }
    // A retry may be of the very write that is waiting.
    if (is_status_only_ || !member.is_blocked() || request.last().retry() || outbox_.has_held()) {
        return false;
    }
    const Error& refusal = *member.refusal();
    outbox_.push_committed(
        commands::refusal_frame(number, member.committed_sequence(), refusal, &service_.buffers));
    account({.refusal = refusal});
    return true;
}

void Session::drain(const Error& reason) {
    if (is_status_only_) {
        return;
    }
    if (awaits_answer_) {
        farewell_ = std::make_unique<Error>(reason);
    } else if (state_ == State::serving || position_wait_) {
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

}  // namespace ecsd::net
