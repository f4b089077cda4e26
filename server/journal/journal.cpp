#include "journal.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "failure.hpp"
#include "text.hpp"
#include "wire_view.hpp"

namespace ecsd::journal {
namespace {

using commands::moment_output;

constexpr std::uint32_t last_generation = HandlePool<int>::last_generation;

/// Above every handle that a client can hold and the journal lacks.
std::uint64_t generation_floor(const Recovered& recovered, const Settings& settings) {
    const Ledger& ledger = recovered.ledger;
    const std::uint64_t floor = std::max(
        ledger.generation_floor, recovered.may_have_lost_handles ? ledger.generation_ceiling : 0);
    return recovered.may_have_lost_ceiling ? floor + settings.generation_step + 1 : floor;
}

}  // namespace

Journal::Journal(Environment environment, const Settings& settings, commands::Store& store,
                 Recovered recovered)
    : environment_(std::move(environment)),
      settings_(settings),
      store_(store),
      manifest_(recovered.manifest),
      ledger_(std::move(recovered.ledger)),
      inventory_(std::move(recovered.inventory)),
      appender_(environment_, settings_, inventory_, manifest_.lineage, ledger_.index,
                [this] { on_progress(); }),
      snapshotter_(environment_, settings_, store, manifest_, ledger_, inventory_, appender_),
      backups_(environment_),
      started_(environment_.steady_clock()),
      world_time_at_start_(ledger_.world_time) {
    settings_.max_unsynced_bytes = store.memory().share(settings.max_unsynced_bytes);
    growth_.push({started_, 0});
}

Result<std::unique_ptr<Journal>> Journal::open(Environment environment, const Settings& settings,
                                               commands::Store& store) {
    auto recovered = recover(environment, store);
    ECSD_TRY(recovered);
    const auto floor = generation_floor(*recovered, settings);
    std::unique_ptr<Journal> journal(
        new Journal(std::move(environment), settings, store, std::move(*recovered)));
    ECSD_TRY(catching_disk_errors([&] { return journal->begin_epoch(floor); }));
    store.attach(*journal);
    return journal;
}

Result<void> Journal::begin_epoch(std::uint64_t floor) {
    const bool is_new_world = manifest_.is_backup;
    if (floor > last_generation - settings_.generation_step) {
        return failure(ErrorCode::limit_exceeded,
                       "crashes have used up this world's generations; export it from "
                       "`ecsd replay --serve`, and import it into a new one");
    }
    if (floor > ledger_.generation_floor) {
        environment_.log.write(
            log::Level::warn,
            fmt::format("changes after sequence {} may have been lost, so new handles start at "
                        "generation {}",
                        number(ledger_.sequence), floor | 1U));
    }
    ByteWriter payload;
    EpochRecord{environment_.random().low, static_cast<std::uint32_t>(floor),
                settings_.sync != SyncMode::always, is_new_world}
        .write(payload);
    ECSD_TRY(add_and_sync(RecordKind::epoch, payload));
    environment_.scheduler.drain();
    if (appender_.has_failed()) {
        return failure(ErrorCode::disk_error, "the journal in {} cannot be written",
                       environment_.disk.path({}));
    }

    if (is_new_world) {
        manifest_.world = environment_.random();
        manifest_.is_backup = false;
        manifest_.write(environment_.disk);
        environment_.log.write(log::Level::info,
                               fmt::format("this backup of world {} is now a world of its own",
                                           to_string(manifest_.parent)));
    }
    return {};
}

Result<void> Journal::close() {
    keep_time();
    // A kept mark that finishes meanwhile adds a record.
    while (!appender_.has_failed()) {
        appender_.sync();
        environment_.scheduler.drain();
        if (!appender_.has_failed() && appender_.synced_index() == ledger_.index) {
            return catching_disk_errors([&] {
                appender_.close();
                manifest_.sealed_index = ledger_.index;
                manifest_.write(environment_.disk);
                return Result<void>{};
            });
        }
    }
    return failure(ErrorCode::disk_error, "the journal in {} could not be synced",
                   environment_.disk.path({}));
}

void Journal::place(std::span<Entity> planned) {
    const auto least = ledger_.generation_floor | 1U;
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
        ECSD_TRY(reserve(stored_size(ceiling.size()) + stored_size(record.size())));
        add(RecordKind::ceiling, ledger_.sequence, ran_at, ceiling.bytes());
        awaited_index_ = ledger_.index;
        appender_.want_synced();
    } else {
        ECSD_TRY(reserve(stored_size(record.size())));
    }
    add(RecordKind::change, sequence, ran_at, record);
    if (settings_.sync == SyncMode::always) {
        awaited_index_ = ledger_.index;
    }
    return {};
}

Result<void> Journal::reserve(std::uint64_t bytes) {
    const auto reserved = appender_.reserve(bytes, ledger_.sequence);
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
void Journal::keep_time() {
    if (!store_.world().deadlines().empty() && !appender_.has_failed() && reserve(stored_size(0))) {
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
    return appender_.unsynced_bytes() >= settings_.max_unsynced_bytes;
}

void Journal::flush() {
    appender_.flush();
    // A fast writer would pass the threshold many times over between two upkeeps.
    if (appender_.appended_bytes() - bytes_at_last_check_ >= settings_.snapshot_bytes / 16) {
        bytes_at_last_check_ = appender_.appended_bytes();
        snapshotter_.take_if_due();
    }
}

void Journal::upkeep() {
    if (now() - ledger_.world_time >= std::chrono::seconds(1)) {
        keep_time();
    }
    if (settings_.sync == SyncMode::interval) {
        appender_.want_synced();
    }
    appender_.flush();
    snapshotter_.take_if_due();
    snapshotter_.prune();
    growth_.push({environment_.steady_clock(), appender_.appended_bytes()});
}

void Journal::run(const wire::Command& command, const commands::Origin& origin,
                  const Answer& answer) {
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
    appender_.sync([answer, files] { answer(files); });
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
    return {};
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
        .marks = ledger_.marks};
}

}  // namespace ecsd::journal
