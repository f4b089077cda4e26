// The parts of Journal that let a member of a cluster lead, follow, and lead again.

#include <algorithm>

#include "base/failure.hpp"
#include "journal/journal.hpp"
#include "journal/segments/group.hpp"

namespace ecsd::journal {
namespace {

/// A recovery cannot know how often the records that it lost had raised the ceiling.
constexpr std::uint64_t lost_ceilings = 64;

}  // namespace

Result<void> Journal::lead(std::uint64_t term, WorldTime time, bool may_have_lost_handles) {
    const auto beyond_lost = std::max(ledger_.generation_floor, ledger_.generation_ceiling) +
                             lost_ceilings * settings_.generation_step;
    ECSD_TRY(plan_epoch(may_have_lost_handles ? beyond_lost : ledger_.generation_floor));
    epoch_.term = term;
    world_time_at_start_ = std::max(time, ledger_.world_time);
    started_ = environment_.steady_clock();
    is_copy_ = false;
    is_epoch_recorded_ = false;
    if (auto reserved = reserve(0, Steward::Need::vital); !reserved) {
        is_copy_ = is_epoch_recorded_ = true;
        return reserved;
    }
    // The members may have different samples of the last leader's.
    sampler_.take_whole();
    return {};
}

void Journal::follow() {
    sampler_.take_all();
    is_copy_ = true;
}

// Only once the disk has the sample does a follower acknowledge the record that follows it.
void Journal::record_last_moment() {
    sampler_.take_all();
    if (reserve(room_for(0))) {
        add(RecordKind::clock, ledger_.sequence, now(), {});
        awaited_index_ = ledger_.index;
    }
}

void Journal::mark_as_copy() {
    if (!manifest_.is_replica) {
        Manifest marked = manifest_;
        marked.is_replica = true;
        marked.synced_index = appender_.synced_index();
        marked.write(environment_.disk);
        manifest_ = marked;
    }
}

}  // namespace ecsd::journal
