#include "journal/upkeep/steward.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::journal {
namespace {

// On a small disk, each of these parts of its capacity stands in for a size in the settings.
/// History goes when less than this is free, beside the room for a snapshot.
constexpr std::uint64_t headroom_part = 4;
/// A snapshot is due when the journal has grown by this.
constexpr std::uint64_t snapshot_part = 8;
/// With less than this free, the disk is low.
constexpr std::uint64_t low_part = 16;
/// Segments reserve this far ahead. A low disk is worth a snapshot that frees this much.
constexpr std::uint64_t step_part = 32;

/// The disk is looked at this many times while the journal grows from one snapshot to the next.
constexpr std::uint64_t looks_per_snapshot = 16;

/// This part of the spare room, and no less than a manifest takes, is kept for a write that sticks.
constexpr std::uint64_t last_resort_part = 16;
constexpr std::uint64_t least_last_resort_bytes = 256;

/// Samples go a file at a time, so what is kept of them is in at least this many.
constexpr std::uint64_t least_sample_files = 8;

/// A slow disk's speed, and a start that nobody would notice.
constexpr std::uint64_t snapshot_bytes_per_millisecond = 200'000;
constexpr std::chrono::milliseconds negligible_replay{200};

}  // namespace

Steward::Steward(const Environment& environment, const Settings& settings,
                 const commands::Store& store, Ledger& ledger, Inventory& inventory,
                 Appender& appender, Snapshotter& snapshotter, Sampler& sampler,
                 SampleFiles& samples, std::function<WorldTime()> now,
                 std::function<void()> on_wait_over)
    : environment_(environment),
      settings_(settings),
      store_(store),
      ledger_(ledger),
      inventory_(inventory),
      appender_(appender),
      snapshotter_(snapshotter),
      sampler_(sampler),
      samples_(samples),
      now_(std::move(now)),
      on_wait_over_(std::move(on_wait_over)),
      pruner_(environment, settings, ledger, inventory, appender, [this] { on_work_done(); }),
      compressor_(environment, settings, inventory, appender, pruner_, [this] { on_work_done(); }),
      spare_(environment.disk) {
    measure();
}

std::uint64_t Steward::measure_free_bytes() const {
    try {
        return environment_.disk.free_bytes();
    } catch (const DiskError&) {
        return free_bytes_;
    }
}

void Steward::measure() {
    free_bytes_ = std::min(measure_free_bytes(), turned_down_.value_or(UINT64_MAX));
    turned_down_.reset();
    // Where reserving does not count, these have yet to find their room.
    free_bytes_ -= std::min(free_bytes_, appender_.unwritten_bytes());
    world_bytes_ =
        std::max<std::uint64_t>(store_.world().memory_bytes() + store_.receipts().memory_bytes(),
                                inventory_.newest_snapshot().bytes);
    // A snapshot that is larger than the records which it lets go is no way out.
    const auto way_out = std::min(world_bytes_, inventory_.tail_bytes());
    const auto unit = settings_.spare_bytes;
    wanted_spare_bytes_ = unit == 0 ? 0 : unit + (way_out + unit / 2) / unit * unit;
    appender_.reserve_ahead(std::min(settings_.reserve_bytes, capacity() / step_part));
    sampler_.limit_files_to(std::min({settings_.segment_bytes, capacity() / step_part,
                                      settings_.retain_sample_bytes / least_sample_files}));
    next_look_bytes_ =
        grown_bytes() +
        std::min(settings_.snapshot_bytes, capacity() / snapshot_part) / looks_per_snapshot + 1;
}

std::uint64_t Steward::capacity() const {
    return free_bytes_ + spare_.bytes() + inventory_.journal_bytes() + inventory_.snapshot_bytes() +
           samples_.bytes();
}

std::uint64_t Steward::kept_free() const {
    return world_bytes_ + wanted_spare_bytes_ +
           std::min(settings_.headroom_bytes, capacity() / headroom_part);
}

std::uint64_t Steward::shortfall() const {
    const auto wanted = kept_free();
    return wanted - std::min(wanted, free_bytes_ + spare_.bytes());
}

std::uint64_t Steward::last_resort_bytes() const {
    return std::min(wanted_spare_bytes_,
                    std::max(settings_.spare_bytes / last_resort_part, least_last_resort_bytes));
}

bool Steward::is_low() const {
    const auto least =
        std::min(settings_.headroom_bytes, capacity() / headroom_part) * headroom_part / low_part;
    return is_full_ || is_room_awaited_ || appender_.is_stuck() ||
           free_bytes_ + spare_.bytes() < wanted_spare_bytes_ + least;
}

bool Steward::is_slow_to_replay() const {
    return snapshotter_.replay_time() >= settings_.replay_time &&
           ledger_.index != inventory_.checkpoint.value_or(inventory_.newest_snapshot()).index;
}

void Steward::begin() {
    is_active_ = true;
    look();
}

void Steward::look_if_due() {
    if (grown_bytes() >= next_look_bytes_ || turned_down_ ||
        (is_slow_to_replay() && snapshotter_.is_ready())) {
        look();
    }
}

void Steward::look() {
    if (!is_active_ || appender_.has_failed()) {
        return;
    }
    measure();
    if (free_bytes_ + spare_.bytes() > wanted_spare_bytes_ + settings_.spare_bytes) {
        is_full_ = false;
    }
    // A snapshot that is being written also checks the one before, which may have to stay.
    if (!snapshotter_.is_busy()) {
        pruner_.keep_limits(now_());
    }
    samples_.keep_limits(settings_.retain_sample_bytes, inventory_.oldest().sequence);
    if (!is_pruning() && !samples_.give_way(shortfall())) {
        pruner_.give_way(shortfall());
    }
    start_snapshot_if_due();
    compress_if_there_is_room();

    is_room_awaited_ = is_room_awaited_ && is_busy();
    const bool makes_room = is_low() && is_busy();
    const auto time = environment_.steady_clock();
    wait_end_ = makes_room ? wait_end_.value_or(time + longest_wait) : decltype(wait_end_){};
    if (makes_room && snapshotter_.is_busy()) {
        spare_.release(last_resort_bytes());
    } else if (!appender_.is_stuck()) {
        hold_spare_room();
    }
    const bool was_waiting = std::exchange(is_waiting_, wait_end_ && time < *wait_end_);
    report();
    if (was_waiting && !is_waiting_) {
        on_wait_over_();
    }
}

void Steward::start_snapshot_if_due() {
    if (!snapshotter_.is_ready() || appender_.is_stuck() || (is_low() && is_pruning())) {
        return;
    }
    const auto last = inventory_.newest_snapshot();
    if (ledger_.index == last.index) {
        return;
    }
    const auto tail = inventory_.tail_bytes();
    const bool fills_disk = tail >= std::max(capacity() / snapshot_part, last.bytes);
    const bool is_way_out = is_low() && (tail >= capacity() / step_part ||
                                         (refuses_writes() && ledger_.sequence != last.sequence));
    if (fills_disk || is_way_out || (is_slow_to_replay() && shortfall() > 0) ||
        inventory_.is_snapshot_due(settings_, ledger_.sequence, now_())) {
        if (is_low()) {
            spare_.release(last_resort_bytes());
        }
        snapshotter_.take();
    } else if (is_slow_to_replay()) {
        snapshotter_.take_checkpoint();
    }
}

void Steward::compress_if_there_is_room() {
    if (is_low()) {
        compressor_.cancel();
    } else {
        compressor_.look((free_bytes_ - std::min(free_bytes_, world_bytes_)) / 2);
    }
}

void Steward::hold_spare_room() {
    try {
        spare_.hold(wanted_spare_bytes_);
    } catch (const DiskError& error) {
        // A limit on the size of files is no reason to refuse records that it allows.
        if (!error.lacks_space()) {
            wanted_spare_bytes_ = spare_.bytes();
        }
    }
}

void Steward::retire() {
    is_active_ = false;
    is_waiting_ = false;
    compressor_.cancel();
    spare_.release();
    appender_.retry();
}

Result<void> Steward::reserve(std::uint64_t bytes, Need need) {
    if (appender_.has_failed()) {
        return failure(ErrorCode::disk_error, "the journal has failed, and the server is stopping");
    }
    try {
        reserve_or_throw(bytes, need);
        is_full_ = is_full_ && need == Need::vital;
        return {};
    } catch (const SyncError& error) {
        appender_.fail(error.error());
        return error.error();
    } catch (const DiskError& error) {
        is_full_ = is_full_ || (error.is_full() && bytes <= settings_.spare_bytes);
        if (error.lacks_space() && can_make_room(bytes)) {
            is_room_awaited_ = true;
            is_waiting_ = !wait_end_ || environment_.steady_clock() < *wait_end_;
            next_look_bytes_ = 0;
        }
        return error.error();
    }
}

bool Steward::can_make_room(std::uint64_t bytes) {
    const bool has_tail = ledger_.sequence != inventory_.newest_snapshot().sequence;
    return is_active_ &&
           (is_busy() || (has_tail && snapshotter_.is_ready() && !appender_.is_stuck())) &&
           measure_free_bytes() + inventory_.prunable_bytes() + inventory_.tail_bytes() >= bytes;
}

void Steward::reserve_or_throw(std::uint64_t bytes, Need need) {
    const auto no_room = [&] {
        return DiskError(ENOSPC, "keep spare room in", environment_.disk.path({}));
    };
    const auto attempt = [&] {
        if (need == Need::ordinary && spare_.bytes() < wanted_spare_bytes_) {
            // What a snapshot has been given is not to be taken back.
            if (!wait_end_) {
                hold_spare_room();
            }
            if (spare_.bytes() < wanted_spare_bytes_) {
                throw no_room();
            }
        }
        spare_.hold(std::max(spare_.bytes(), last_resort_bytes()));
        appender_.reserve(bytes, ledger_.sequence);
    };
    if (appender_.is_stuck()) {
        throw no_room();
    }
    try {
        attempt();
        return;
    } catch (const DiskError& error) {
        if (!error.lacks_space()) {
            throw;
        }
    }
    const auto missing =
        bytes + wanted_spare_bytes_ - std::min(wanted_spare_bytes_, spare_.bytes());
    turned_down_ = missing;
    // No history goes for a request that would not fit anyway.
    if (measure_free_bytes() + samples_.prunable_bytes() + inventory_.prunable_bytes() >= bytes) {
        const auto wanted = missing + settings_.spare_bytes;
        pruner_.give_way_now(wanted - std::min(wanted, samples_.give_way_now(wanted)));
    }
    if (need == Need::vital) {
        spare_.release(last_resort_bytes());
    }
    attempt();
    turned_down_.reset();
    next_look_bytes_ = 0;
}

void Steward::on_work_done() {
    appender_.retry();
    look();
}

void Steward::on_stuck() {
    turned_down_ = 0;
    is_full_ = true;
    // A look would take that room back before the write had had it, and so on for ever.
    if (spare_.release()) {
        appender_.retry();
    } else {
        look();
    }
}

bool Steward::refuses_writes() const noexcept {
    return !is_waiting_ &&
           (is_full_ || appender_.is_stuck() || spare_.bytes() < wanted_spare_bytes_);
}

void Steward::report() {
    if (is_waiting_ || refuses_writes() == has_reported_full_) {
        return;
    }
    has_reported_full_ = !has_reported_full_;
    const auto path = environment_.disk.path({});
    if (has_reported_full_) {
        environment_.log.announce(
            log::Level::error,
            fmt::format("the disk of {} is full, so writes are refused; free some of it, remove "
                        "kept marks, or despawn entities",
                        path));
    } else {
        environment_.log.announce(log::Level::info,
                                  fmt::format("the disk of {} has room, so writes go on", path));
    }
}

bool Steward::does_checkpoint_pay() const {
    const std::chrono::milliseconds writing{world_bytes_ / snapshot_bytes_per_millisecond};
    return snapshotter_.replay_time() > negligible_replay + writing && shortfall() == 0;
}

}  // namespace ecsd::journal
