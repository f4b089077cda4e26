#include "journal/journal.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "journal/segments/group.hpp"

namespace ecsd::journal {
namespace {

/// An idle world's time counts towards the age of its history, which is measured in hours.
constexpr std::chrono::minutes idle_time_grain{10};

}  // namespace

Journal::Journal(Environment environment, const Settings& settings, commands::Store& store,
                 Recovered recovered)
    : environment_(std::move(environment)),
      settings_(settings),
      store_(store),
      manifest_(recovered.manifest),
      ledger_(std::move(recovered.ledger)),
      inventory_(std::move(recovered.inventory)),
      appender_(environment_, settings_, inventory_, manifest_, {ledger_.index, ledger_.sequence},
                {[this] { report_progress(); }, [this] { steward_.on_stuck(); },
                 [this](const std::string& name) { rescue(name); }}),
      samples_(environment_, appender_, std::move(recovered.samples.files),
               [this] { steward_.on_work_done(); }),
      sampler_(environment_, store, manifest_.lineage, ledger_, appender_, samples_,
               recovered.samples.last, *this,
               {[this] { report_progress(); }, [this] { steward_.on_sample_turned_down(); },
                [this](const Record& sample) { tell_tap(sample); },
                [this] {
                    if (tap_ != nullptr) {
                        tap_->lost_samples();
                    }
                }}),
      snapshotter_(environment_, store, manifest_.lineage, ledger_, inventory_, appender_, sampler_,
                   commit_point_, [this] { steward_.on_work_done(); }),
      steward_(
          environment_, settings_, store, ledger_, inventory_, appender_, snapshotter_, sampler_,
          samples_, [this] { return now(); }, [this] { report_progress(); }),
      admin_(environment_, settings_, manifest_, ledger_, inventory_, appender_, snapshotter_,
             steward_, sampler_, samples_, spending_, store,
             [this](RecordKind kind, const ByteWriter& payload) {
                 return add_and_sync(kind, payload);
             }),
      started_(environment_.steady_clock()),
      world_time_at_start_(ledger_.world_time) {
    settings_.max_unsynced_bytes = store.memory().share(settings.max_unsynced_bytes);
    snapshotter_.add_replay_time(recovered.replay_time);
}

void Journal::report_progress() {
    on_progress();
    if (tap_ != nullptr) {
        tap_->progressed();
    }
}

void Journal::tell_tap(const Record& record) noexcept {
    if (tap_ != nullptr) {
        tap_->added(record);
    }
}

void Journal::begin_change(bool only_takes_away) {
    need_ = only_takes_away ? Steward::Need::vital : Steward::Need::ordinary;
    change_started_ = environment_.steady_clock();
}

void Journal::committed() noexcept {
    snapshotter_.add_replay_time(environment_.steady_clock() - change_started_);
    sampler_.committed();
}

void Journal::place(std::span<Entity> planned) {
    const auto least = epoch_.generation_floor | 1U;
    highest_planned_ = 0;
    for (Entity& entity : planned) {
        entity.generation = std::max(entity.generation, least);
        highest_planned_ = std::max(highest_planned_, entity.generation);
    }
}

Result<void> Journal::append(Sequence sequence, std::optional<WorldTime> time,
                             std::span<const std::byte> record) {
    const auto ran_at = time ? *time : now();
    // The ceiling is on the disk before any client sees a handle that reaches the old one.
    if (highest_planned_ > 0 && highest_planned_ >= ledger_.generation_ceiling) {
        ByteWriter ceiling;
        ceiling.put(highest_planned_ +
                    std::min(settings_.generation_step, UINT32_MAX - highest_planned_));
        ECSD_TRY(reserve(room_for(ceiling.size()) + room_for(record.size()), need_));
        add(RecordKind::ceiling, ledger_.sequence, ran_at, ceiling.bytes());
        awaited_index_ = ledger_.index;
        appender_.want_synced();
    } else {
        ECSD_TRY(reserve(room_for(record.size()), need_));
    }
    const auto bytes_before = appender_.appended_bytes();
    add(RecordKind::change, sequence, ran_at, record);
    last_change_bytes_ = appender_.appended_bytes() - bytes_before;
    if (settings_.sync == SyncMode::always) {
        awaited_index_ = ledger_.index;
    }
    return {};
}

Result<void> Journal::reserve(std::uint64_t bytes, Steward::Need need) {
    // A mark may end its work after its server has stopped leading.
    if (is_copy_) {
        return failure(ErrorCode::not_leader, "this server no longer leads");
    }
    ByteWriter epoch;
    if (!is_epoch_recorded_) {
        epoch_.write(epoch);
        bytes += room_for(epoch.size());
    }
    const auto reserved = steward_.reserve(bytes, need);
    if (reserved && !is_epoch_recorded_) {
        add(RecordKind::epoch, ledger_.sequence, ledger_.world_time, epoch.bytes());
        is_epoch_recorded_ = true;
        awaited_index_ = ledger_.index;
        appender_.want_synced();
    }
    if (reserved) {
        return {};
    }
    const Error& error = reserved.error();
    return failure(
        error.code,
        "{}, so the journal cannot take this request ({}). Nothing was changed, and reads go on",
        error.code == ErrorCode::disk_full ? "the disk is full" : "the disk has a fault",
        error.message);
}

WorldTime Journal::now() const {
    return world_time_at_start_ +
           std::chrono::duration_cast<WorldTime>(environment_.steady_clock() - started_);
}

// With no room for the record, deadlines come later after a restart, and nothing is lost.
void Journal::keep_time(WorldTime grain_for_deadlines) {
    const auto grain = store_.world().deadlines().empty() ? idle_time_grain : grain_for_deadlines;
    if (!is_copy_ && !is_clock_paused_ && now() - ledger_.world_time >= grain &&
        !steward_.refuses_writes() && !steward_.makes_requests_wait() && reserve(room_for(0))) {
        add(RecordKind::clock, ledger_.sequence, now(), {});
    }
}

void Journal::add(RecordKind kind, Sequence sequence, WorldTime time,
                  std::span<const std::byte> payload) {
    Record record{.kind = kind,
                  .sequence = sequence,
                  .time = environment_.wall_clock(),
                  .world_time = std::max(time, ledger_.world_time),
                  .payload = payload};
    record.index = ledger_.index + 1;
    // First, since it may run out of memory and appending cannot.
    invariant(ledger_.note(record).has_value(), "the journal can read what it writes");
    appender_.append(record);
    tell_tap(record);
}

Result<void> Journal::add_and_sync(RecordKind kind, const ByteWriter& payload) {
    ECSD_TRY(reserve(room_for(payload.size())));
    add(kind, ledger_.sequence, now(), payload.bytes());
    awaited_index_ = ledger_.index;
    appender_.sync();
    return {};
}

commands::Ticket Journal::expose() {
    appender_.flush();
    return commands::Ticket{ledger_.index};
}

// While no reply waits for a sync, clients may have been shown all that is written.
commands::Ticket Journal::readable() const {
    const auto synced = appender_.synced_index();
    return commands::Ticket{synced < awaited_index_ ? synced : appender_.written_index()};
}

bool Journal::is_congested() const {
    return unsynced_bytes() >= settings_.max_unsynced_bytes || steward_.makes_requests_wait();
}

void Journal::flush() {
    if (tap_ != nullptr) {
        appender_.want_synced();
    }
    sampler_.take_due();
    appender_.flush();
    // A fast writer would pass the threshold many times over between two upkeeps.
    steward_.look_if_due();
}

void Journal::upkeep() {
    keep_time(std::chrono::seconds(1));
    if (settings_.sync == SyncMode::interval || tap_ != nullptr) {
        appender_.want_synced();
    }
    appender_.retry();
    sampler_.take_due();
    appender_.flush();
    steward_.look();
    admin_.upkeep(now());
    if (tap_ != nullptr) {
        tap_->upkeep();
    }
}

}  // namespace ecsd::journal
