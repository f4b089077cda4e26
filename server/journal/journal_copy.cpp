// The parts of Journal that keep a replica's copy of its leader's.

#include <utility>

#include "base/failure.hpp"
#include "journal/files/cursor.hpp"
#include "journal/journal.hpp"
#include "journal/segments/group.hpp"

namespace ecsd::journal {
namespace {

Result<void> as_damage(const Result<void>& applied) {
    return applied ? applied : Error{ErrorCode::damaged, applied.error().message};
}

}  // namespace

Result<std::unique_ptr<Journal>> Journal::open_copy(Environment environment,
                                                    const Settings& settings,
                                                    commands::Store& store) {
    auto recovered = recover(environment, store, Role::replica);
    ECSD_TRY(recovered);
    std::unique_ptr<Journal> journal(
        new Journal(std::move(environment), settings, store, std::move(*recovered)));
    journal->is_epoch_recorded_ = true;
    journal->is_copy_ = true;
    journal->steward_.begin();
    return journal;
}

void Journal::abandon() {
    commit_point_.end();
    steward_.retire();
    environment_.scheduler.drain();
}

// After a crash, the leader sends samples again only from the copy's last change on. So no change
// may reach the disk before the samples that came before it.
bool Journal::can_copy(RecordKind kind) const {
    return !is_congested() && !sampler_.is_failing() &&
           (kind != RecordKind::change || sampler_.is_idle());
}

Result<void> Journal::copy(const Record& record) {
    const auto started = environment_.steady_clock();
    if (record.kind == RecordKind::sample) {
        ECSD_TRY(as_damage(store_.apply_sample(record.payload)));
        sampler_.adopt(record);
        return {};
    }
    const auto need =
        record.kind == RecordKind::epoch ? Steward::Need::vital : Steward::Need::ordinary;
    ECSD_TRY(steward_.reserve(room_for(record.payload.size()), need));
    ECSD_TRY(as_damage(apply(record, store_, ledger_)));
    Record stored = record;
    appender_.append(stored);
    tell_tap(stored);
    admin_.marks().copied(stored);
    snapshotter_.add_replay_time(environment_.steady_clock() - started);
    // History ages by the leader's time, or by this server's while the leader says nothing.
    if (record.world_time > now()) {
        world_time_at_start_ = record.world_time;
        started_ = environment_.steady_clock();
    }
    return {};
}

}  // namespace ecsd::journal
