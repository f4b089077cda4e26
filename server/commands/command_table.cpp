#include "commands/command_table.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <ecsd/invariant.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/formulas.hpp"
#include "wire/features.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::commands {
namespace {

using access::Needs;
using access::Right;

constexpr Needs to_read{};
constexpr Needs to_hash{.may = {Right::names}, .reads_all = true};
constexpr Needs to_observe{.may = {Right::log}};
constexpr Needs to_write{.changes = true};
constexpr Needs to_spawn{.changes = true, .may = {Right::spawn}};
constexpr Needs to_despawn{.changes = true, .may = {Right::despawn}};
constexpr Needs to_rename{.changes = true, .may = {Right::spawn, Right::names}};
constexpr Needs to_define{.changes = true, .may = {Right::schema}};
constexpr Needs to_administer{.changes = true, .may = {Right::admin}};
constexpr Needs to_restore{.changes = true,
                           .may = {Right::spawn, Right::names, Right::history},
                           .reads_all = true,
                           .writes_all = true};

template <class Action>
const Action* action_in(const wire::Command& command) {
    return static_cast<const Action*>(command.action());
}

/// Its `run` in actions.hpp runs it.
template <class Action>
constexpr CommandTraits on_world(Effect effect, Needs needs) {
    CommandTraits traits{wire::ActionTraits<Action>::enum_value, effect, needs,
                         [](Context& context, Host& /*host*/, const wire::Command& command) {
                             return run(context, *action_in<Action>(command));
                         }};
    if constexpr (requires(const Action& action) { action.target_as_HandleList(); }) {
        traits.handle_list = [](const wire::Command& command) {
            const auto* action = action_in<Action>(command);
            return action != nullptr ? action->target_as_HandleList() : nullptr;
        };
    }
    return traits;
}

template <class Action>
constexpr CommandTraits on_host(Needs needs) {
    return {wire::ActionTraits<Action>::enum_value, Effect::none, needs,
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
constexpr CommandTraits on_history(std::string_view feature, Needs needs) {
    return {wire::ActionTraits<Action>::enum_value, Effect::none, needs, refuse_company, feature};
}

Result<void> refuse_unknown(Context& /*context*/, Host& /*host*/, const wire::Command& command) {
    return failure(ErrorCode::unsupported_feature, "command type {} is unknown to this server",
                   static_cast<int>(command.action_type()));
}

constexpr std::array command_table{
    CommandTraits{wire::Action::NONE, Effect::none, to_write, refuse_unknown},
    on_world<wire::Define>(Effect::changes, to_define),
    on_world<wire::Describe>(Effect::none, to_read),
    on_world<wire::Spawn>(Effect::changes, to_spawn),
    on_world<wire::Despawn>(Effect::takes_away, to_despawn),
    on_world<wire::Set>(Effect::changes, to_write),
    on_world<wire::Remove>(Effect::takes_away, to_write),
    on_world<wire::Rename>(Effect::changes, to_rename),
    on_world<wire::Get>(Effect::reads, to_read),
    on_world<wire::Query>(Effect::reads, to_read),
    on_world<wire::Expect>(Effect::checks, to_read),
    on_world<wire::ExpectCount>(Effect::checks, to_read),
    on_world<wire::Hash>(Effect::reads, to_hash),
    on_host<wire::Stats>(to_observe),
    on_host<wire::ReadLog>(to_observe),
    on_host<wire::WriteLog>(to_write),
    on_history<wire::Snapshot>(journal_feature, to_administer),
    on_history<wire::Mark>(journal_feature, to_administer),
    on_history<wire::Backup>(journal_feature, to_back_up),
    on_history<wire::ReadBackup>(journal_feature, to_back_up),
    on_history<wire::Seek>(replay_feature, to_administer),
    on_history<wire::Step>(replay_feature, to_administer),
    on_world<wire::SetTtl>(Effect::sets_deadlines, to_despawn),
    on_world<wire::Push>(Effect::changes, to_write),
    on_world<wire::Pop>(Effect::takes_away, to_write),
    on_world<wire::Trim>(Effect::takes_away, to_write),
    on_world<wire::SetAt>(Effect::changes, to_write),
    on_world<wire::EraseAt>(Effect::takes_away, to_write),
    on_world<wire::EraseValue>(Effect::takes_away, to_write),
    on_host<wire::Watch>(to_read),
    on_host<wire::Unwatch>(to_read),
    on_world<wire::Migrate>(Effect::changes, to_define),
    on_world<wire::Update>(Effect::changes, to_write),
    on_world<wire::Insert>(Effect::changes, to_write),
    on_world<wire::Aggregate>(Effect::reads, to_read),
    on_host<wire::Rewatch>(to_read),
    on_history<wire::Unmark>(journal_feature, to_administer),
    on_world<wire::Restore>(Effect::sets_deadlines, to_restore),
    on_history<wire::Handover>(cluster_feature, to_administer),
    on_history<wire::Recover>(cluster_feature, to_administer),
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
                                       return traits.can_write() && !traits.needs.changes;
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

bool needs_leader(const wire::Command& command) {
    return is_write(command) || command.action_type() == wire::Action::Mark ||
           command.action_type() == wire::Action::Unmark;
}

bool is_about_history(const wire::Command& command) {
    return command.action() != nullptr && !traits_of(command).history_feature.empty();
}

std::span<const Entity> listed_handles(const wire::Command& command) {
    const auto handle_list = traits_of(command).handle_list;
    const auto* list = handle_list != nullptr ? handle_list(command) : nullptr;
    return view(list != nullptr ? list->handles() : nullptr);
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
    if (!result && result.error().code == ErrorCode::unknown_component &&
        context.sight.hides_components()) {
        return failure(ErrorCode::unknown_component,
                       "{} (the token {} may read only some components)", result.error().message,
                       in_quotes(context.rights.token));
    }
    return result;
}

}  // namespace ecsd::commands
