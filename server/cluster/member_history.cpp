// The parts of Member that are its store's history.

#include <algorithm>

#include <ecsd/invariant.hpp>

#include "cluster/member.hpp"
#include "wire/features.hpp"

namespace ecsd::cluster {

commands::WorldTime Member::now() const {
    return leadership_ ? journal().now() : std::max(replica_->now(), last_world_time_);
}

bool Member::includes(WorldPosition position) const {
    return has_world() && journal().includes(position);
}

Sequence Member::committed_sequence() const {
    return has_world() ? journal().commit_point().sequence : Sequence{};
}

// A follower's store commits too, as it applies each record.
void Member::committed() noexcept {
    if (leadership_) {
        journal().committed();
    }
}

void Member::place(std::span<Entity> planned) {
    if (leadership_) {
        journal().place(planned);
    }
}

records::Unsampled* Member::unsampled() {
    return leadership_ ? journal().unsampled() : nullptr;
}

Result<void> Member::append(Sequence sequence, std::optional<commands::WorldTime> time,
                            std::span<const std::byte> record) {
    // Rule `only_leader_writes`.
    invariant(!refusal_, "a store makes no change that its commit log refuses");
    return journal().append(sequence, time, record);
}

commands::Ticket Member::awaited() const {
    return commands::Ticket{leadership_ ? rounds_.open() : 0};
}

bool Member::is_holding() const {
    return rounds_.released() < rounds_.closed() || (has_world() && journal().unsynced_bytes() > 0);
}

commands::Ticket Member::expose() {
    journal().expose();
    return std::max(journal().awaited(), readable());
}

commands::Ticket Member::readable() const {
    return has_world()
               ? std::min(journal().readable(), commands::Ticket{journal().commit_point().index})
               : commands::Ticket{};
}

// A leader that lacks copies must in the end take requests, to refuse them.
bool Member::is_congested() const {
    return refusal_
               ? is_hesitating_
               : journal().is_congested() || rounds_.uncommitted_bytes() >= max_uncommitted_bytes;
}

void Member::flush() {
    replica_->flush();
    if (!leadership_) {
        return;
    }
    leadership_->flush();
    // A write that was journaled before the next tick would wait for its copies, and hold up reads.
    if (!refusal_ && leadership_->copies() < settings_.min_copies) {
        update_service();
    }
    if (rounds_.confirmed() < rounds_.closed() && !is_calling_ && !etcd_failure_ &&
        record() != nullptr && leadership_->is_in_doubt()) {
        call_etcd();
    }
}

std::optional<commands::WorldTime> Member::next_flush() const {
    return leadership_ ? journal().next_flush() : std::nullopt;
}

Features Member::features() const {
    Features all = replica_->features();
    all.push_back(cluster_feature);
    return all;
}

}  // namespace ecsd::cluster
