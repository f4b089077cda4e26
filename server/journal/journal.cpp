#include "journal/journal.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::journal {
namespace {

using commands::moment_output;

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
      appender_(environment_, settings_, inventory_, manifest_, ledger_.index,
                {[this] { on_progress(); }, [this] { steward_.on_stuck(); },
                 [this](const std::string& name) { rescue(name); }}),
      snapshotter_(environment_, store, manifest_.lineage, ledger_, inventory_, appender_,
                   [this] { steward_.on_work_done(); }),
      steward_(
          environment_, settings_, store, ledger_, inventory_, appender_, snapshotter_,
          [this] { return now(); }, [this] { on_progress(); }),
      backups_(environment_),
      started_(environment_.steady_clock()),
      world_time_at_start_(ledger_.world_time) {
    settings_.max_unsynced_bytes = store.memory().share(settings.max_unsynced_bytes);
    snapshotter_.add_replay_time(recovered.replay_time);
    growth_.push({started_, 0});
}

void Journal::begin_change(bool only_takes_away) {
    need_ = only_takes_away ? Steward::Need::vital : Steward::Need::ordinary;
    change_started_ = environment_.steady_clock();
}

void Journal::committed() noexcept {
    snapshotter_.add_replay_time(environment_.steady_clock() - change_started_);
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
        ECSD_TRY(reserve(stored_size(ceiling.size()) + stored_size(record.size()), need_));
        add(RecordKind::ceiling, ledger_.sequence, ran_at, ceiling.bytes());
        awaited_index_ = ledger_.index;
        appender_.want_synced();
    } else {
        ECSD_TRY(reserve(stored_size(record.size()), need_));
    }
    add(RecordKind::change, sequence, ran_at, record);
    if (settings_.sync == SyncMode::always) {
        awaited_index_ = ledger_.index;
    }
    return {};
}

Result<void> Journal::reserve(std::uint64_t bytes, Steward::Need need) {
    ByteWriter epoch;
    if (!is_epoch_recorded_) {
        epoch_.write(epoch);
        bytes += stored_size(epoch.size());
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
    if (now() - ledger_.world_time >= grain && !steward_.refuses_writes() &&
        !steward_.makes_requests_wait() && reserve(stored_size(0))) {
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
}

Result<void> Journal::add_and_sync(RecordKind kind, const ByteWriter& payload) {
    ECSD_TRY(reserve(stored_size(payload.size())));
    add(kind, ledger_.sequence, now(), payload.bytes());
    awaited_index_ = ledger_.index;
    appender_.sync();
    return {};
}

bool Journal::is_congested() const {
    return appender_.unsynced_bytes() >= settings_.max_unsynced_bytes ||
           steward_.makes_requests_wait();
}

void Journal::flush() {
    appender_.flush();
    // A fast writer would pass the threshold many times over between two upkeeps.
    steward_.look_if_due();
}

void Journal::upkeep() {
    keep_time(std::chrono::seconds(1));
    if (settings_.sync == SyncMode::interval) {
        appender_.want_synced();
    }
    appender_.retry();
    appender_.flush();
    steward_.look();
    growth_.push({environment_.steady_clock(), appender_.appended_bytes()});
}

void Journal::run(const wire::Command& command, const commands::Origin& origin,
                  const Answer& answer) {
    if (command.action_type() != wire::Action::ReadBackup) {
        forget_removed_marks();
    }
    switch (command.action_type()) {
        case wire::Action::Snapshot:
            snapshot(answer);
            break;
        case wire::Action::Mark:
            mark(*command.action_as_Mark(), origin, answer);
            break;
        case wire::Action::Backup:
            backup(origin.connection, answer);
            break;
        case wire::Action::ReadBackup:
            backups_.read(origin.connection, *command.action_as_ReadBackup(), answer);
            break;
        default:
            History::run(command, origin, answer);
    }
}

void Journal::snapshot(const Answer& answer) {
    snapshotter_.take([this, answer](const Result<void>& taken) {
        if (taken) {
            answer(moment_output(inventory_.snapshots.back().sequence,
                                 inventory_.snapshots.back().time));
        } else {
            answer(taken.error());
        }
    });
}

void Journal::backup(std::uint64_t connection, const Answer& answer) {
    const auto files = backups_.begin(connection, manifest_, ledger_, inventory_);
    appender_.sync(
        [answer, files](const Result<void>& synced) { answer(synced ? files : synced.error()); });
}

// A user drops a kept mark by removing its file.
void Journal::forget_removed_marks() {
    try {
        for (auto& mark : ledger_.marks) {
            mark.kept = mark.kept && environment_.disk.size_of(kept_name(mark.label));
        }
    } catch (const DiskError&) {
        return;  // Nothing shows that the rest have gone.
    }
    if (!inventory_.starts_empty && !inventory_.snapshots.empty()) {
        ledger_.drop_marks_before(inventory_.snapshots.front().sequence);
    }
}

Result<void> Journal::check_new_label(std::string_view label) const {
    ECSD_TRY(check_label(label));
    if (const auto* mark = ledger_.find_mark(label)) {
        return failure(ErrorCode::name_taken, "the label {} already marks sequence {}",
                       in_quotes(mark->label), number(mark->sequence));
    }
    if (snapshotter_.is_keeping(label)) {
        return failure(ErrorCode::name_taken, "a mark with the label {} is being written",
                       in_quotes(label));
    }
    if (ledger_.marks.size() >= max_marks) {
        return failure(ErrorCode::limit_exceeded, "the journal already holds {} marks", max_marks);
    }
    return catching_disk_errors([&]() -> Result<void> {
        if (const auto name = kept_name(std::string(label)); environment_.disk.size_of(name)) {
            return failure(ErrorCode::name_taken, "{} is in the way; choose another label",
                           environment_.disk.path(name));
        }
        return {};
    });
}

void Journal::mark(const wire::Mark& command, const commands::Origin& origin,
                   const Answer& answer) {
    if (const auto checked = check_new_label(view(command.label())); !checked) {
        answer(checked.error());
        return;
    }
    const MarkInfo mark{std::string(view(command.label())), ledger_.sequence,
                        environment_.wall_clock(), command.keep()};
    const auto payload = std::make_shared<ByteWriter>();
    MarkRecord{mark, origin}.write(*payload);
    const auto record = [this, mark, payload, answer](const Result<void>& ready) {
        const auto added = ready ? add_and_sync(RecordKind::mark, *payload) : ready;
        if (ready && mark.kept) {
            // Its snapshot is on the disk, and that is enough even if the record found no room.
            ledger_.put_mark(mark);
        } else if (!added) {
            answer(added.error());
            return;
        }
        answer(moment_output(mark.sequence, mark.time));
    };
    if (mark.kept) {
        snapshotter_.keep(mark, record);
    } else {
        record({});
    }
}

std::optional<commands::HistoryStats> Journal::stats() {
    static constexpr std::array<std::string_view, 3> modes{"always", "interval", "never"};
    forget_removed_marks();
    const std::chrono::duration<double> span = environment_.steady_clock() - growth_.front().time;
    const auto grown = static_cast<double>(appender_.appended_bytes() - growth_.front().bytes);
    const bool from_start = inventory_.starts_empty || inventory_.snapshots.empty();
    return commands::HistoryStats{
        .sync = modes.at(static_cast<std::size_t>(settings_.sync)),
        .journal_bytes = inventory_.journal_bytes(),
        .snapshot_bytes = inventory_.snapshot_bytes(),
        .snapshots = static_cast<std::uint32_t>(inventory_.snapshots.size()),
        .written_bytes = appender_.appended_bytes(),
        .bytes_per_second = static_cast<std::uint64_t>(grown / std::max(span.count(), 1.0)),
        .unsynced_bytes = appender_.unsynced_bytes(),
        .oldest_sequence = from_start ? Sequence{} : inventory_.snapshots.front().sequence,
        .oldest_time = from_start ? manifest_.created : inventory_.snapshots.front().time,
        .newest_sequence = ledger_.sequence,
        .marks = ledger_.marks,
        .free_bytes = steward_.measure_free_bytes(),
        .refuses_writes = steward_.refuses_writes()};
}

}  // namespace ecsd::journal
