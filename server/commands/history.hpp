#pragma once

#include "commands/commit_log.hpp"
#include "commands/durability.hpp"
#include "commands/history_admin.hpp"
#include "commands/world_clock.hpp"

namespace ecsd::commands {

/// The parts that give a world its time and keep its past. Each can be replaced alone.
struct History {
    const WorldClock* clock = nullptr;
    CommitLog* log = nullptr;
    Durability* durability = nullptr;
    HistoryAdmin* admin = nullptr;
};

/// The parts of a world in memory, which keeps nothing.
struct NoHistory final : WorldClock, CommitLog, Durability, HistoryAdmin {
    /// Stands in for the parts that `history` lacks.
    History complete(const History& history) noexcept {
        return {history.clock != nullptr ? history.clock : this,
                history.log != nullptr ? history.log : this,
                history.durability != nullptr ? history.durability : this,
                history.admin != nullptr ? history.admin : this};
    }
};

}  // namespace ecsd::commands
