#include "commands/command_table.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <ecsd/invariant.hpp>

#include "base/failure.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/formulas.hpp"
#include "wire/features.hpp"

namespace ecsd::commands {
namespace {

template <class Action>
const Action* action_in(const wire::Command& command) {
    return static_cast<const Action*>(command.action());
}

/// Its `run` in actions.hpp runs it.
template <class Action>
constexpr CommandTraits on_world(Effect effect, Right right) {
    return {wire::ActionTraits<Action>::enum_value, effect, right,
            [](Context& context, Host& /*host*/, const wire::Command& command) {
                return run(context, *action_in<Action>(command));
            }};
}

template <class Action>
constexpr CommandTraits on_host(Right right) {
    return {wire::ActionTraits<Action>::enum_value, Effect::none, right,
            [](Context& context, Host& host, const wire::Command& command) {
                return host.run(context, action_in<Action>(command));
            }};
}

/// A session gives the history such a command when it comes alone, so a store only refuses it.
Result<void> refuse_company(Context& /*context*/, Host& /*host*/, const wire::Command& command) {
    return failure(ErrorCode::invalid_argument, "{} must be its request's only command",
                   wire::EnumNameAction(command.action_type()));
}

template <class Action>
constexpr CommandTraits on_history(std::string_view feature, Right right) {
    return {wire::ActionTraits<Action>::enum_value, Effect::none, right, refuse_company, feature};
}

Result<void> refuse_unknown(Context& /*context*/, Host& /*host*/, const wire::Command& command) {
    return failure(ErrorCode::unsupported_feature, "command type {} is unknown to this server",
                   static_cast<int>(command.action_type()));
}

constexpr std::array command_table{
    CommandTraits{wire::Action::NONE, Effect::none, Right::write, refuse_unknown},
    on_world<wire::Define>(Effect::changes, Right::write),
    on_world<wire::Describe>(Effect::none, Right::read),
    on_world<wire::Spawn>(Effect::changes, Right::write),
    on_world<wire::Despawn>(Effect::takes_away, Right::write),
    on_world<wire::Set>(Effect::changes, Right::write),
    on_world<wire::Remove>(Effect::takes_away, Right::write),
    on_world<wire::Rename>(Effect::changes, Right::write),
    on_world<wire::Get>(Effect::none, Right::read),
    on_world<wire::Query>(Effect::none, Right::read),
    on_world<wire::Expect>(Effect::checks, Right::read),
    on_world<wire::ExpectCount>(Effect::checks, Right::read),
    on_world<wire::Hash>(Effect::none, Right::read),
    on_host<wire::Stats>(Right::read),
    on_host<wire::ReadLog>(Right::read),
    on_host<wire::WriteLog>(Right::write),
    on_history<wire::Snapshot>(journal_feature, Right::write),
    on_history<wire::Mark>(journal_feature, Right::write),
    on_history<wire::Backup>(journal_feature, Right::write),
    on_history<wire::ReadBackup>(journal_feature, Right::write),
    on_history<wire::Seek>(replay_feature, Right::write),
    on_history<wire::Step>(replay_feature, Right::write),
    on_world<wire::SetTtl>(Effect::sets_deadlines, Right::write),
    on_world<wire::Push>(Effect::changes, Right::write),
    on_world<wire::Pop>(Effect::takes_away, Right::write),
    on_world<wire::Trim>(Effect::takes_away, Right::write),
    on_world<wire::SetAt>(Effect::changes, Right::write),
    on_world<wire::EraseAt>(Effect::takes_away, Right::write),
    on_world<wire::EraseValue>(Effect::takes_away, Right::write),
    on_host<wire::Watch>(Right::read),
    on_host<wire::Unwatch>(Right::read),
    on_world<wire::Migrate>(Effect::changes, Right::write),
    on_world<wire::Update>(Effect::changes, Right::write),
    on_world<wire::Insert>(Effect::changes, Right::write),
    on_world<wire::Aggregate>(Effect::none, Right::read),
    on_host<wire::Rewatch>(Right::read),
    on_history<wire::Unmark>(journal_feature, Right::write),
    on_world<wire::Restore>(Effect::sets_deadlines, Right::write),
};

constexpr bool has_each_action_in_order() {
    std::size_t next = 0;
    for (const CommandTraits& traits : command_table) {
        if (static_cast<std::size_t>(traits.action) != next++) {
            return false;
        }
    }
    return command_table.back().action == wire::Action::MAX;
}

static_assert(has_each_action_in_order(),
              "each member of the union Action needs its row, in order");
static_assert(std::ranges::none_of(command_table,
                                   [](const CommandTraits& traits) {
                                       return traits.can_write() && traits.right == Right::read;
                                   }),
              "a connection that only reads cannot change the world");

}  // namespace

const CommandTraits& traits_of(const wire::Command& command) {
    const auto row = static_cast<std::size_t>(command.action_type());
    return command_table[row < command_table.size() ? row : 0];
}

bool is_write(const wire::Command& command) {
    const auto* migrate = command.action_as_Migrate();
    return traits_of(command).can_write() && (migrate == nullptr || !migrate->dry_run());
}

bool is_about_history(const wire::Command& command) {
    return command.action() != nullptr && !traits_of(command).history_feature.empty();
}

Result<void> dispatch(Context& context, Host& host, const wire::Command& command) {
    if (command.action() == nullptr) {
        return failure(ErrorCode::invalid_argument, "the command has no action");
    }
    ECSD_TRY(read_parameters(context, command));
    const bool had_changed = context.transaction.changed();
    auto result = traits_of(command).run(context, host, command);
    invariant(had_changed || !context.transaction.changed() || is_write(command),
              "only a command that the table calls a write changes the world");
    return result;
}

}  // namespace ecsd::commands
