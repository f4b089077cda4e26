#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "commands/store.hpp"
#include "journal/appender.hpp"
#include "journal/commit_point.hpp"
#include "journal/environment.hpp"
#include "journal/files/ledger.hpp"
#include "journal/inventory.hpp"
#include "journal/samples/sampler.hpp"
#include "journal/upkeep/chore.hpp"

namespace ecsd::journal {

/// Takes a running server's snapshots.
///
/// A forked child writes a snapshot under a temporary name and reads it back. It gets its real
/// name only once the journal is synced and committed up to it, so no crash or cut goes behind it.
///
/// A checkpoint is a snapshot that is only there to shorten recovery. It begins no segment and
/// replaces the one before, so however many are taken, they cost the history nothing.
class Snapshotter {
public:
    using Duration = std::chrono::steady_clock::duration;

    /// Each child may come to hold a copy of the whole world.
    static constexpr std::size_t max_kept_at_once = 2;
    static constexpr std::chrono::seconds pause_after_failure{60};
    /// If the disk was full, the pause is ten times as long as the attempt, and at least this.
    static constexpr std::chrono::seconds least_pause{1};

    /// `on_done` is called after each snapshot or checkpoint, whatever came of it.
    Snapshotter(const Environment& environment, const commands::Store& store, Id lineage,
                const Ledger& ledger, Inventory& inventory, Appender& appender, Sampler& sampler,
                CommitPoint& commit_point, std::function<void()> on_done);

    /// `done` is called once a snapshot of this moment, or of a later one, is on the disk.
    void take(Done done = {});
    /// It must not be busy.
    void take_checkpoint();

    /// Writes a snapshot or a checkpoint on this thread, for a server that is stopping.
    Result<void> write_now(std::string_view prefix);

    /// Takes a snapshot of exactly this moment, which is never pruned.
    void keep(const MarkInfo& mark, Done done);
    bool is_keeping(std::string_view label) const;

    bool is_busy() const noexcept { return is_taking_; }
    /// It is neither busy nor pausing after a failure.
    bool is_ready() const { return !is_taking_ && environment_.steady_clock() >= paused_until_; }

    /// How long the changes since the newest snapshot or checkpoint took to make, and so about how
    /// long a recovery would take to replay them.
    Duration replay_time() const noexcept { return replay_time_; }
    void add_replay_time(Duration time) noexcept { replay_time_ += time; }

private:
    using Written = std::function<void(const Result<std::uint64_t>& bytes)>;

    void start_snapshot();
    void start(std::string_view prefix, const std::optional<std::string>& to_check,
               std::vector<Done> waiting);
    void note_written(std::string_view prefix, const Inventory::Snapshot& entry);
    void note_failure(const Error& error, std::chrono::steady_clock::time_point started);
    void write(const std::string& name, const Ledger& ledger,
               const std::optional<std::string>& to_check, Written done);
    void write_unfinished(const std::string& name, const Ledger& ledger, std::uint64_t salt) const;
    void publish_when_safe(const std::string& name, std::uint64_t index, const Written& done);
    void publish(const std::string& name, Written done);
    void abandon(const std::string& name, const Error& error, Written done);
    void set_aside(const std::string& name);

    const Environment& environment_;
    const commands::Store& store_;
    Id lineage_;
    const Ledger& ledger_;
    Inventory& inventory_;
    Appender& appender_;
    Sampler& sampler_;
    CommitPoint& commit_point_;
    std::function<void()> on_done_;

    bool is_taking_ = false;
    /// Those who asked while a snapshot was being taken, and get the next.
    std::vector<Done> waiting_;
    std::set<std::string> keeping_;
    std::chrono::steady_clock::time_point paused_until_;
    /// A full disk is logged once, and not at each attempt.
    bool was_full_ = false;
    Duration replay_time_{};
};

}  // namespace ecsd::journal
