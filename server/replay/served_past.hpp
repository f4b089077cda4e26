#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands/history.hpp"
#include "replay/player.hpp"
#include "wire/features.hpp"

namespace ecsd::replay {

/// Refuses a moment from before a replay's `--since`.
Result<void> check_since(Sequence target, std::optional<Sequence> since);

/// The history of a store that a player drives: it refuses every change, and moves in time instead.
class ServedPast final : public commands::WorldClock,
                         public commands::CommitLog,
                         public commands::Durability,
                         public commands::HistoryAdmin {
public:
    /// Says what a change did, in lines for a person. The player stands just after it.
    using Summarise =
        std::function<std::vector<std::string>(const journal::Record& change, const Player&)>;

    /// The player must be at a moment, and outlive this. No seek may go back beyond `since`.
    ServedPast(Player& player, std::optional<Sequence> since, Summarise summarise = {});

    commands::History history() noexcept { return {this, this, this, this}; }

    commands::WorldTime now() const override { return player_.ledger().world_time; }
    bool is_live() const override { return false; }

    Result<void> append(Sequence sequence, std::optional<commands::WorldTime> time,
                        std::span<const std::byte> record) override;

    commands::Ticket expose() override { return readable(); }
    commands::Ticket readable() const override {
        return commands::Ticket{recording_.last_ledger().index};
    }

    Features features() const override { return {replay_feature}; }
    void run(const wire::Command& command, const records::Origin& origin,
             const access::Rights& rights, const Answer& answer) override;
    std::optional<commands::HistoryStats> stats() override { return stats_; }

private:
    Result<Sequence> step_target(std::int64_t count) const;
    Result<Output> move_to(const Result<Sequence>& target, const access::Rights& rights);
    Result<void> seek(Sequence target);
    Output describe_moment(const access::Rights& rights) const;
    Output describe_change(const journal::Record& change) const;

    Player& player_;
    const Recording& recording_;
    std::optional<Sequence> since_;
    Summarise summarise_;
    commands::HistoryStats stats_;
};

}  // namespace ecsd::replay
