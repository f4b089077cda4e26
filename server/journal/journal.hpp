#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <ecsd/ring_buffer.hpp>

#include "appender.hpp"
#include "backups.hpp"
#include "environment.hpp"
#include "history.hpp"
#include "recovery.hpp"
#include "settings.hpp"
#include "snapshotter.hpp"
#include "store.hpp"

namespace ecsd::journal {

/// The history of a live world, in a data directory. A ticket is a record's index.
///
/// Work that it has given the scheduler refers to it, so `close` it, or else let the scheduler
/// deliver nothing after it has gone.
class Journal final : public commands::History {
public:
    static constexpr std::size_t max_marks = 10'000;

    /// Recovers the directory's world into `store`, attaches itself, and begins a new epoch, which
    /// is on the disk when this returns.
    static Result<std::unique_ptr<Journal>> open(Environment environment, const Settings& settings,
                                                 commands::Store& store);

    /// Syncs everything, and seals the journal so that the next start knows that nothing is lost.
    Result<void> close();

    const Manifest& manifest() const noexcept { return manifest_; }
    WorldPosition position() const { return ledger_.position(); }

    std::string_view feature() const override { return journal_feature; }
    WorldTime now() const override;
    bool includes(WorldPosition position) const override { return ledger_.includes(position); }
    void place(std::span<Entity> planned) override;
    bool keeps_records() const override { return true; }
    Result<void> append(Sequence sequence, std::optional<WorldTime> time,
                        std::span<const std::byte> record) override;
    commands::Ticket awaited() const override { return commands::Ticket{awaited_index_}; }
    commands::Ticket released() const override {
        return commands::Ticket{appender_.synced_index()};
    }
    bool is_congested() const override;
    void flush() override;
    void upkeep() override;
    void run(const wire::Command& command, const commands::Origin& origin,
             const Answer& answer) override;
    void disconnected(std::uint64_t connection) noexcept override { backups_.end(connection); }
    std::optional<commands::HistoryStats> stats() override;

private:
    struct Growth {
        std::chrono::steady_clock::time_point time;
        std::uint64_t bytes;
    };

    Journal(Environment environment, const Settings& settings, commands::Store& store,
            Recovered recovered);

    Result<void> begin_epoch(std::uint64_t floor);
    Result<void> reserve(std::uint64_t bytes);
    void add(RecordKind kind, Sequence sequence, WorldTime time,
             std::span<const std::byte> payload);
    /// For a record that clients must not get ahead of, in any mode.
    Result<void> add_and_sync(RecordKind kind, const ByteWriter& payload);

    void keep_time();

    void mark(const wire::Mark& command, const commands::Origin& origin, const Answer& answer);
    Result<void> check_new_label(std::string_view label) const;
    void snapshot(const Answer& answer);
    void backup(std::uint64_t connection, const Answer& answer);

    Environment environment_;
    Settings settings_;
    const commands::Store& store_;
    Manifest manifest_;
    Ledger ledger_;
    Inventory inventory_;
    Appender appender_;
    Snapshotter snapshotter_;
    Backups backups_;

    std::chrono::steady_clock::time_point started_;
    WorldTime world_time_at_start_;
    std::uint64_t awaited_index_ = 0;
    /// Among the handles of the request that is running.
    std::uint32_t highest_planned_ = 0;
    std::uint64_t bytes_at_last_check_ = 0;
    RingBuffer<Growth> growth_{60};
};

}  // namespace ecsd::journal
