#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/entity.hpp>
#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "base/wall_time.hpp"
#include "commands/replies/reply_writer.hpp"
#include "records/origin.hpp"
#include "world/storage/deadlines.hpp"

namespace ecsd::commands {

using world::WorldTime;

struct MarkInfo {
    std::string label;
    Sequence sequence{};
    WallTime time;
    /// It has a snapshot of its own, which is never pruned.
    bool kept = false;
};

/// The fields of `wire::HistoryStats`.
struct HistoryStats {
    std::string_view sync;
    std::uint64_t journal_bytes = 0;
    std::uint64_t snapshot_bytes = 0;
    std::uint32_t snapshots = 0;
    std::uint64_t written_bytes = 0;
    std::uint64_t bytes_per_second = 0;
    std::uint64_t unsynced_bytes = 0;
    Sequence oldest_sequence{};
    WallTime oldest_time;
    Sequence newest_sequence{};
    std::span<const MarkInfo> marks;
    std::uint64_t free_bytes = 0;
    bool refuses_writes = false;
};

/// A place in the order of what a history has been given to keep.
enum class Ticket : std::uint64_t {};

/// What becomes of a store's changes, and what else can be done with its past. As it stands it
/// is a world in memory, which keeps nothing. The journal and the replay server override it.
class History {
public:
    /// Adds a command's result to its reply.
    using Output = std::function<void(ReplyWriter& reply)>;
    using Answer = std::function<void(const Result<Output>& output)>;

    History() = default;
    History(const History&) = delete;
    History& operator=(const History&) = delete;
    virtual ~History() = default;

    /// For `Welcome.features`, or empty.
    virtual std::string_view feature() const { return {}; }

    virtual WorldTime now() const {
        return std::chrono::duration_cast<WorldTime>(std::chrono::steady_clock::now() - made_);
    }

    /// False for a past world, in which nothing expires by itself.
    virtual bool is_live() const { return true; }

    /// Whether a position of an earlier epoch is part of this history.
    virtual bool includes(WorldPosition /*position*/) const { return false; }

    /// Work on a change starts. It ends with `committed`, unless the change is refused.
    virtual void begin_change(bool /*only_takes_away*/) {}
    virtual void committed() noexcept {}

    /// May raise the generations of the handles that a request is about to issue, or reorder them.
    virtual void place(std::span<Entity> /*planned*/) {}

    /// Unless it does, `append` is given empty records.
    virtual bool keeps_records() const { return false; }

    /// The last step before a change commits. An error refuses the request. `time` is the one that
    /// the request ran at, if it needed one, so that a replay shows the same times to live.
    virtual Result<void> append(Sequence /*sequence*/, std::optional<WorldTime> /*time*/,
                                std::span<const std::byte> /*record*/) {
        return {};
    }

    /// Whatever is said about the world now may be sent once `released()` has reached this.
    virtual Ticket awaited() const { return {}; }
    virtual Ticket released() const { return {}; }

    /// While it is, no request may run.
    virtual bool is_congested() const { return false; }

    /// Called when `released` or `is_congested` may have changed.
    std::function<void()> on_progress = [] {};

    /// Starts on what has been appended. Calling it after a turn, and not a request, groups
    /// commits.
    virtual void flush() {}

    /// To be called about once a second.
    virtual void upkeep() {}

    /// Runs a command for which `is_about_history` holds. `answer` is called once, now or later;
    /// the command and the origin last only for this call.
    virtual void run(const wire::Command& command, const Origin& origin, const Answer& answer);

    /// Lets go of what was held for a connection.
    virtual void disconnected(std::uint64_t /*connection*/) noexcept {}

    virtual std::optional<HistoryStats> stats() { return std::nullopt; }

private:
    std::chrono::steady_clock::time_point made_ = std::chrono::steady_clock::now();
};

/// Snapshot, Mark, Backup, ReadBackup, Seek and Step. Each is its request's only command.
bool is_about_history(const wire::Command& command);

/// The output of a Snapshot, Mark, Seek or Step. It copies `origin`.
History::Output moment_output(Sequence sequence, WallTime time, const Origin& origin = {},
                              std::vector<std::string> commands = {});

}  // namespace ecsd::commands
