// The parts of Journal that start it and end it.

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "journal/journal.hpp"

namespace ecsd::journal {
namespace {

constexpr std::uint32_t last_generation = HandlePool<int>::last_generation;

/// Above every handle that a client can hold and the journal lacks.
std::uint64_t generation_floor(const Recovered& recovered, const Settings& settings) {
    const Ledger& ledger = recovered.ledger;
    const std::uint64_t floor = std::max(
        ledger.generation_floor, recovered.may_have_lost_handles ? ledger.generation_ceiling : 0);
    return recovered.may_have_lost_ceiling ? floor + settings.generation_step + 1 : floor;
}

/// False if the directory has been emptied, or a backup has been copied over it.
bool is_still_ours(Disk& disk, const Manifest& ours) {
    const auto file = disk.open(manifest_name, Disk::Access::read);
    const auto found = file ? Manifest::read(file) : std::nullopt;
    return found && found->world == ours.world && found->is_backup == ours.is_backup;
}

}  // namespace

Result<std::unique_ptr<Journal>> Journal::open(Environment environment, const Settings& settings,
                                               commands::Store& store) {
    auto recovered = recover(environment, store);
    ECSD_TRY(recovered);
    const auto floor = generation_floor(*recovered, settings);
    std::unique_ptr<Journal> journal(
        new Journal(std::move(environment), settings, store, std::move(*recovered)));
    ECSD_TRY(catching_disk_errors([&] { return journal->begin_epoch(floor); }));
    store.attach(journal->history());
    journal->steward_.begin();
    return journal;
}

Result<void> Journal::plan_epoch(std::uint64_t floor) {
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
    epoch_ = {environment_.random().low, static_cast<std::uint32_t>(floor),
              settings_.sync != SyncMode::always, manifest_.is_backup};
    return {};
}

Result<void> Journal::begin_epoch(std::uint64_t floor) {
    ECSD_TRY(plan_epoch(floor));
    // The epoch's record comes with the first room that is made, and until then nothing changes.
    if (auto reserved = reserve(0, Steward::Need::vital); !reserved) {
        const bool can_wait = reserved.error().code == ErrorCode::disk_full && !manifest_.is_backup;
        return can_wait ? Result<void>{} : reserved;
    }
    appender_.sync();
    environment_.scheduler.drain();
    if (appender_.synced_index() != ledger_.index) {
        return failure(appender_.is_stuck() ? ErrorCode::disk_full : ErrorCode::disk_error,
                       "the journal in {} cannot be written", environment_.disk.path({}));
    }
    return manifest_.is_backup ? become_own_world() : Result<void>{};
}

Result<void> Journal::become_own_world() {
    manifest_.world = environment_.random();
    manifest_.is_backup = false;
    manifest_.synced_index = ledger_.index;
    manifest_.write(environment_.disk);
    environment_.log.write(log::Level::info,
                           fmt::format("this backup of world {} is now a world of its own",
                                       to_string(manifest_.parent)));
    return {};
}

Result<void> Journal::close() {
    keep_time({});
    commit_point_.end();
    steward_.retire();
    if (sampler_.is_failing()) {
        environment_.scheduler.drain();
    }
    sampler_.take_all();
    // A kept mark that finishes meanwhile adds a record.
    do {
        appender_.sync();
        environment_.scheduler.drain();
        if (appender_.has_failed() || appender_.is_stuck()) {
            return failure(ErrorCode::disk_error, "the journal in {} could not be synced",
                           environment_.disk.path({}));
        }
    } while (appender_.synced_index() != ledger_.index);
    ECSD_TRY(catching_disk_errors([&] { return seal(); }));

    // After the seal, so that whoever will not wait for it loses nothing.
    if (is_all_committed() && steward_.does_checkpoint_pay()) {
        if (const auto written = snapshotter_.write_now(checkpoint_prefix); !written) {
            environment_.log.write(log::Level::warn, written.error().message);
        }
        environment_.scheduler.drain();
    }
    steward_.leave_spare_room();
    if (sampler_.is_failing()) {
        return failure(ErrorCode::disk_full, "the last sample could not be written to {}",
                       environment_.disk.path({}));
    }
    return {};
}

Result<void> Journal::seal() {
    appender_.close();
    if (appender_.has_failed() || !environment_.disk.is_locked()) {
        return failure(ErrorCode::disk_error, "the journal in {} could not be sealed",
                       environment_.disk.path({}));
    }
    // Without that record, a seal would pass the last crash off as a clean stop.
    if (is_epoch_recorded_ && is_all_committed()) {
        manifest_.sealed_index = ledger_.index;
        manifest_.write(environment_.disk);
    }
    return {};
}

// The only whole copy of the world is now the one in memory.
void Journal::rescue(const std::string& lost) {
    Disk& disk = environment_.disk;
    const auto saved = catching_disk_errors([&]() -> Result<void> {
        if (!is_still_ours(disk, manifest_)) {
            return failure(ErrorCode::disk_error, "the directory no longer holds this world");
        }
        return snapshotter_.write_now(snapshot_prefix);
    });
    appender_.fail(failure(
        ErrorCode::disk_error, "{} has been removed, replaced or cut short, and {}",
        disk.path(lost),
        saved ? "the world has been saved from memory for the next start" : saved.error().message));
}

}  // namespace ecsd::journal
