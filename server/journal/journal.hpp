#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "commands/history.hpp"
#include "commands/store.hpp"
#include "journal/admin/journal_admin.hpp"
#include "journal/admin/spending.hpp"
#include "journal/appender.hpp"
#include "journal/commit_point.hpp"
#include "journal/environment.hpp"
#include "journal/recovery.hpp"
#include "journal/samples/sample_files.hpp"
#include "journal/samples/sampler.hpp"
#include "journal/settings.hpp"
#include "journal/tap.hpp"
#include "journal/upkeep/snapshotter.hpp"
#include "journal/upkeep/steward.hpp"

namespace ecsd::journal {

/// The history of a live world, in a data directory. A ticket is a record's index.
///
/// Work that it has given the scheduler refers to it, so `close` it, or else let the scheduler
/// deliver nothing after it has gone.
class Journal final : public commands::WorldClock,
                      public commands::CommitLog,
                      public commands::Durability {
public:
    /// Recovers the directory's world into `store`, attaches itself, and begins a new epoch. That
    /// is on the disk when this returns or, if the disk is full, before the first change.
    static Result<std::unique_ptr<Journal>> open(Environment environment, const Settings& settings,
                                                 commands::Store& store);

    /// The same for a replica's directory, which must hold a world. The journal then makes no
    /// record of its own, and is not attached.
    static Result<std::unique_ptr<Journal>> open_copy(Environment environment,
                                                      const Settings& settings,
                                                      commands::Store& store);

    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;

    /// Syncs everything, and seals the journal so that the next start knows that nothing is lost.
    Result<void> close();
    /// Only lets its work end, since its files are about to be removed.
    void abandon();

    /// Whether a copy can take a record of this kind now. If not, `on_progress` says when it may.
    bool can_copy(RecordKind kind) const;
    /// Applies the leader's next record or sample, and keeps it. An error changes nothing. It is
    /// `damaged` if the record does not fit this world, and otherwise the disk has no room.
    Result<void> copy(const Record& record);

    /// From now on `tap`, unless it is null, is told of all that is added. That is then synced
    /// without delay, in any mode.
    void set_tap(Tap* tap) noexcept { tap_ = tap; }

    // For a member of a cluster, whose journal is a copy except while it leads.
    /// From now on a record is committed only once `commit` says so.
    void share_commits() noexcept { commit_point_.share(); }
    void commit(Place place) { commit_point_.advance(place); }
    /// Begins an epoch, at this time or later, and does not wait for the disk. An error changes
    /// nothing.
    Result<void> lead(std::uint64_t term, WorldTime time, bool may_have_lost_handles);
    void follow();
    /// While it is paused, it adds no record just to keep the time.
    void pause_clock(bool is_paused) noexcept { is_clock_paused_ = is_paused; }
    /// Takes the samples that are owed, and adds a record whose commit vouches for them.
    void record_last_moment();
    /// No server that is alone will write to the directory again. It may throw a `DiskError`.
    void mark_as_copy();

    Marks& marks() noexcept { return admin_.marks(); }

    bool is_copy() const noexcept { return is_copy_; }
    /// Beyond all records, unless commits are shared.
    Place commit_point() const noexcept { return commit_point_.place(); }
    /// A snapshot is written, and waits for its moment to be committed.
    bool awaits_commit() const noexcept { return commit_point_.is_awaited(); }
    bool refuses_writes() const noexcept { return steward_.refuses_writes(); }
    std::uint64_t appended_bytes() const noexcept { return appender_.appended_bytes(); }
    std::uint64_t unsynced_bytes() const noexcept {
        return appender_.unsynced_bytes() + sampler_.unwritten_bytes();
    }

    const Environment& environment() const noexcept { return environment_; }
    const Ledger& ledger() const noexcept { return ledger_; }
    const Sampler& sampler() const noexcept { return sampler_; }
    Place synced() const noexcept { return appender_.synced(); }

    const Manifest& manifest() const noexcept { return manifest_; }
    WorldPosition position() const {
        return is_copy_ ? ledger_.position() : WorldPosition{epoch_.epoch, ledger_.sequence};
    }
    commands::HistoryAdmin& admin() noexcept { return admin_; }
    commands::History history() noexcept { return {this, this, this, &admin_}; }

    WorldTime now() const override;

    bool includes(WorldPosition position) const override { return ledger_.includes(position); }
    void begin_change(bool only_takes_away) override;
    void committed() noexcept override;
    void place(std::span<Entity> planned) override;
    bool keeps_records() const override { return true; }
    records::Unsampled* unsampled() override { return sampler_.unsampled(); }
    Result<void> append(Sequence sequence, std::optional<WorldTime> time,
                        std::span<const std::byte> record) override;
    void charge(std::string_view client, const records::Shares& shares) noexcept override {
        spending_.charge(client, shares, last_change_bytes_);
    }

    commands::Ticket awaited() const override { return commands::Ticket{awaited_index_}; }
    commands::Ticket released() const override {
        return commands::Ticket{sampler_.released(appender_.synced_index())};
    }
    commands::Ticket expose() override;
    commands::Ticket readable() const override;
    bool is_congested() const override;
    void flush() override;
    std::optional<WorldTime> next_flush() const override { return sampler_.next_due(); }
    void upkeep() override;

private:
    Journal(Environment environment, const Settings& settings, commands::Store& store,
            Recovered recovered);

    void report_progress();
    void tell_tap(const Record& record) noexcept;

    Result<void> plan_epoch(std::uint64_t floor);
    Result<void> begin_epoch(std::uint64_t floor);
    Result<void> become_own_world();
    Result<void> seal();
    bool is_all_committed() const noexcept { return commit_point().index >= ledger_.index; }
    void rescue(const std::string& lost);

    Result<void> reserve(std::uint64_t bytes, Steward::Need need = Steward::Need::ordinary);
    void add(RecordKind kind, Sequence sequence, WorldTime time,
             std::span<const std::byte> payload);
    /// For a record that clients must not get ahead of, in any mode.
    Result<void> add_and_sync(RecordKind kind, const ByteWriter& payload);

    /// Records the world time if that much of it has passed since the last record.
    void keep_time(WorldTime grain_for_deadlines);

    Environment environment_;
    Settings settings_;
    commands::Store& store_;
    Tap* tap_ = nullptr;
    Manifest manifest_;
    Ledger ledger_;
    Inventory inventory_;
    CommitPoint commit_point_;
    Appender appender_;
    SampleFiles samples_;
    Sampler sampler_;
    Snapshotter snapshotter_;
    Steward steward_;
    Spending spending_;
    JournalAdmin admin_;

    EpochRecord epoch_;
    bool is_epoch_recorded_ = false;
    /// Its records are another server's, and it makes none of its own.
    bool is_copy_ = false;
    bool is_clock_paused_ = false;

    std::chrono::steady_clock::time_point started_;
    WorldTime world_time_at_start_;
    std::uint64_t awaited_index_ = 0;
    std::uint64_t last_change_bytes_ = 0;
    /// Among the handles of the request that is running.
    std::uint32_t highest_planned_ = 0;
    /// Of that request too.
    Steward::Need need_ = Steward::Need::ordinary;
    std::chrono::steady_clock::time_point change_started_;
};

}  // namespace ecsd::journal
