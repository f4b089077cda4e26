#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <ecsd/result.hpp>

#include "access/needs.hpp"
#include "access/rights.hpp"
#include "commands/context.hpp"
#include "commands/host.hpp"

// What each kind of command does, who may send it, and what runs it.
namespace ecsd::commands {

/// Following as a replica needs the same.
inline constexpr access::Needs to_back_up{
    .changes = true,
    .may = {access::Right::names, access::Right::history, access::Right::admin},
    .reads_all = true};

/// What a command does to the world.
enum class Effect : std::uint8_t {
    none,
    /// It answers from the entities as they are.
    reads,
    /// It can only refuse its request.
    checks,
    changes,
    /// It changes the world, and needs the time to do so.
    sets_deadlines,
    /// It only makes the world smaller, so it may run when memory or the disk is full.
    takes_away,
};

struct CommandTraits {
    wire::Action action;
    Effect effect;
    /// The components and names that it mentions are checked as it meets them.
    access::Needs needs;
    Result<void> (*run)(Context& context, Host& host, const wire::Command& command);
    /// Only for a command that the history answers: the feature of a history that can.
    std::string_view history_feature{};
    /// Only for a command that has targets. It gives null unless they are a list of handles.
    const wire::HandleList* (*handle_list)(const wire::Command& command) = nullptr;

    constexpr bool only_looks() const {
        return effect == Effect::reads || effect == Effect::checks;
    }
    constexpr bool can_write() const { return effect != Effect::none && !only_looks(); }
};

/// An action that this release does not know has no effect, and running it refuses the request.
const CommandTraits& traits_of(const wire::Command& command);

/// Whether it may change the world. A migration's dry run does not; a restore's is rolled back.
bool is_write(const wire::Command& command);

/// Whether it may add to the journal, as a mark does too.
bool needs_leader(const wire::Command& command);

/// Such a command must be its request's only one.
bool is_about_history(const wire::Command& command);

/// Its targets, if they are a list of handles. None has been checked.
std::span<const Entity> listed_handles(const wire::Command& command);

/// Runs one command of a request.
Result<void> dispatch(Context& context, Host& host, const wire::Command& command);

}  // namespace ecsd::commands
