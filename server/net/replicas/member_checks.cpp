#include "net/replicas/member_checks.hpp"

#include <cstdint>
#include <optional>

#include "base/failure.hpp"
#include "cluster/member.hpp"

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

Result<void> check_for_member(const commands::Request& request, bool is_status_only) {
    std::optional<std::uint32_t> index;
    return request.for_each_command(index, [&](const wire::Command& command) {
        if (is_status_only) {
            return check_for_status_only(command);
        }
        return moves_leader(command)
                   ? failure(ErrorCode::invalid_argument, "{} needs a `status_only` connection",
                             wire::EnumNameAction(command.action_type()))
                   : Result<void>{};
    });
}

// A retry may be of the very write that is waiting.
const Error* blockage_of(const cluster::Member& member, const commands::Request& request) {
    return member.is_blocked() && !request.last().retry() ? member.refusal() : nullptr;
}

}  // namespace ecsd::net
