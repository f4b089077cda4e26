#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "commands/store.hpp"
#include "journal/appender.hpp"
#include "journal/environment.hpp"
#include "journal/files/ledger.hpp"
#include "journal/inventory.hpp"
#include "journal/samples/sample_files.hpp"
#include "journal/samples/sampler.hpp"
#include "journal/upkeep/compressor.hpp"
#include "journal/upkeep/pruner.hpp"
#include "journal/upkeep/snapshotter.hpp"
#include "journal/upkeep/spare_room.hpp"

namespace ecsd::journal {

/// Decides when to snapshot, compress and prune, so that recovery stays quick and the disk does
/// not fill.
///
/// As the disk fills, the oldest samples go first, and then the oldest history. Then requests wait
/// a moment for a snapshot that lets the rest go, which is written into spare room. Writes are
/// refused only if that fails, and even then the spare room takes those that make the world
/// smaller.
class Steward {
public:
    /// How long requests may wait for room to be made.
    static constexpr std::chrono::seconds longest_wait{2};

    /// What a record is for. One that is `vital` may use the spare room.
    enum class Need : std::uint8_t { ordinary, vital };

    /// `now` gives the world time. `on_wait_over` is called when `makes_requests_wait` has ended.
    Steward(const Environment& environment, const Settings& settings, const commands::Store& store,
            Ledger& ledger, Inventory& inventory, Appender& appender, Snapshotter& snapshotter,
            Sampler& sampler, SampleFiles& samples, std::function<WorldTime()> now,
            std::function<void()> on_wait_over);

    /// Until this it starts nothing.
    void begin();
    /// Measures the disk, and starts what is due. The world must be between requests.
    void look();
    /// The same, if enough has happened since the last time.
    void look_if_due();
    /// From now on it starts nothing, and the spare room is free for what is left to write.
    void retire();
    /// Sets that room aside again, for a start that finds the disk full.
    void leave_spare_room() { hold_spare_room(); }

    /// Makes room for records of this stored size, as `Appender::reserve` does. If it fails and
    /// `makes_requests_wait`, there may be room once that wait is over.
    Result<void> reserve(std::uint64_t bytes, Need need);
    /// A snapshot or a removal has ended, and may have left room.
    void on_work_done();
    /// The disk has turned down records that had their room.
    void on_stuck();
    /// It has turned down a sample. The next look makes room.
    void on_sample_turned_down() noexcept { turned_down_ = 0; }

    bool makes_requests_wait() const noexcept { return is_waiting_; }
    bool refuses_writes() const noexcept;
    /// The last that was known, if the disk does not say.
    std::uint64_t measure_free_bytes() const;

    /// What history and samples can take before they have to give way.
    std::uint64_t room_for_history() const {
        return capacity() - std::min(capacity(), kept_free());
    }

    /// Whether a checkpoint at a stop would save the next start more time than it takes.
    bool does_checkpoint_pay() const;

private:
    void measure();
    void start_snapshot_if_due();
    void compress_if_there_is_room();
    void hold_spare_room();
    void reserve_or_throw(std::uint64_t bytes, Need need);
    void report();

    /// What the directory could grow to, kept marks apart.
    std::uint64_t capacity() const;
    std::uint64_t grown_bytes() const noexcept {
        return appender_.appended_bytes() + sampler_.taken_bytes();
    }
    /// For a snapshot, the spare room and the headroom.
    std::uint64_t kept_free() const;
    /// What must go for the disk to have its usual headroom.
    std::uint64_t shortfall() const;
    std::uint64_t last_resort_bytes() const;
    /// The disk may be full before a snapshot has ended.
    bool is_low() const;
    bool is_slow_to_replay() const;
    bool is_busy() const noexcept {
        return snapshotter_.is_busy() || is_pruning() || compressor_.is_busy();
    }
    bool is_pruning() const noexcept { return pruner_.is_busy() || samples_.is_busy(); }
    /// Whether a record that found no room might fit after a snapshot.
    bool can_make_room(std::uint64_t bytes);

    const Environment& environment_;
    const Settings& settings_;
    const commands::Store& store_;
    const Ledger& ledger_;
    const Inventory& inventory_;
    Appender& appender_;
    Snapshotter& snapshotter_;
    Sampler& sampler_;
    SampleFiles& samples_;
    std::function<WorldTime()> now_;
    std::function<void()> on_wait_over_;
    Pruner pruner_;
    Compressor compressor_;
    SpareRoom spare_;

    std::uint64_t free_bytes_ = 0;
    /// A guess at the size of the next snapshot.
    std::uint64_t world_bytes_ = 0;
    std::uint64_t wanted_spare_bytes_ = 0;
    /// The size of what the disk has turned down since the last look. A quota shows only so.
    std::optional<std::uint64_t> turned_down_;
    /// Not even a small record had room.
    bool is_full_ = false;
    /// A record of any size was turned down, and the snapshot that may help it has not ended.
    bool is_room_awaited_ = false;
    bool has_reported_full_ = false;
    bool is_active_ = false;

    std::uint64_t next_look_bytes_ = 0;
    bool is_waiting_ = false;
    /// Set while the disk is low and room is being made, even once requests have stopped waiting.
    std::optional<std::chrono::steady_clock::time_point> wait_end_;
};

}  // namespace ecsd::journal
