#include "base/failure.hpp"
#include "commands/actions/actions.hpp"
#include "commands/store.hpp"

namespace ecsd::commands {

Result<void> dispatch(Context& context, Host& host, const wire::Command& command) {
    if (command.action() == nullptr) {
        return failure(ErrorCode::invalid_argument, "the command has no action");
    }
    if (is_about_history(command)) {
        return failure(ErrorCode::invalid_argument, "{} must be its request's only command",
                       wire::EnumNameAction(command.action_type()));
    }
    switch (command.action_type()) {
        case wire::Action::Define:
            return run(context, *command.action_as_Define());
        case wire::Action::Migrate:
            return context.patience.excuse_once(
                [&] { return run(context, *command.action_as_Migrate()); });
        case wire::Action::Describe:
            return run(context, *command.action_as_Describe());
        case wire::Action::Spawn:
            return run(context, *command.action_as_Spawn());
        case wire::Action::Despawn:
            return run(context, *command.action_as_Despawn());
        case wire::Action::Set:
            return run(context, *command.action_as_Set());
        case wire::Action::Remove:
            return run(context, *command.action_as_Remove());
        case wire::Action::Rename:
            return run(context, *command.action_as_Rename());
        case wire::Action::SetTtl:
            return run(context, *command.action_as_SetTtl());
        case wire::Action::Push:
            return run(context, *command.action_as_Push());
        case wire::Action::Pop:
            return run(context, *command.action_as_Pop());
        case wire::Action::Trim:
            return run(context, *command.action_as_Trim());
        case wire::Action::SetAt:
            return run(context, *command.action_as_SetAt());
        case wire::Action::EraseAt:
            return run(context, *command.action_as_EraseAt());
        case wire::Action::EraseValue:
            return run(context, *command.action_as_EraseValue());
        case wire::Action::Update:
            return run(context, *command.action_as_Update());
        case wire::Action::Get:
            return run(context, *command.action_as_Get());
        case wire::Action::Query:
            return run(context, *command.action_as_Query());
        case wire::Action::Expect:
            return run(context, *command.action_as_Expect());
        case wire::Action::ExpectCount:
            return run(context, *command.action_as_ExpectCount());
        case wire::Action::Hash:
            return run(context, *command.action_as_Hash());
        default:
            return host.run(context, command);
    }
}

}  // namespace ecsd::commands
