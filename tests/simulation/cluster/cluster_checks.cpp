// The parts of Cluster that follow who leads, and check what etcd says against the members' disks.

#include <algorithm>
#include <utility>

#include "simulation/cluster/cluster.hpp"
#include "support/catch.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::simulation {

void Cluster::note_swap(const cluster::ClusterRecord& record) {
    const auto before = std::exchange(record_, record);
    INFO("a swap from term " << before.term << " to " << record.term);
    const bool is_recovery = record.recovery_term > before.recovery_term;
    const bool is_takeover = is_recovery || record.term == before.term + 1;
    REQUIRE((is_takeover || (record.term == before.term && record.leader == before.leader)));
    REQUIRE((before.term == 0 || record.world == before.world));
    REQUIRE(
        (is_recovery || record.in_sync.size() >= std::min<std::size_t>(before.in_sync.size(), 2)));
    trace_.count("member added", !is_takeover && record.in_sync.size() > before.in_sync.size());
    trace_.count("member removed", !is_takeover && record.in_sync.size() < before.in_sync.size());
    trace_.count("term never served", is_takeover && before.term > term_);
    check_copies();

    // Most can go wrong just now.
    if (!is_mended_) {
        eager_steps_ = 300;
        steps_to_fault_ = random_.one_in(5) ? 1 + random_.below(500) : steps_to_fault_;
    }
}

void Cluster::note_leader() {
    for (Site& site : sites_) {
        if (!site.is_up() || !site.member().is_serving() || site.member().epoch() == epoch_) {
            continue;
        }
        if (site.term() <= term_) {
            REQUIRE(site.term() < term_);
            continue;
        }
        const commands::Store& store = site.server().store;
        INFO(site.address() << " serves term " << site.term() << " from "
                            << number(store.sequence()));
        trace_.count(leader_ == nullptr ? "founding"
                     : leader_ == &site ? "re-election"
                                        : "failover");
        trace_.count("two leaders at once", leader_ != nullptr && leader_ != &site &&
                                                leader_->is_up() && leader_->member().is_serving());
        leader_ = &site;
        term_ = site.term();
        epoch_ = site.member().epoch();
        timeline_.take_over({epoch_, store.sequence()}, store);
        timeline_.check_hash(timeline_.newest(), world::state_hash(store.world()));
        const auto stats = site.member().stats().value();
        for (const auto& mark : stats.marks) {
            REQUIRE_FALSE(timeline_.dropped_marks.contains(mark.label));
        }
        check_copies();
        eager_steps_ = 900;
    }
    if (leader_ != nullptr && leader_->is_up() && leader_->member().is_serving() &&
        leader_->member().epoch() == epoch_) {
        if (const auto committed = number(leader_->member().committed_sequence());
            committed > timeline_.promised()) {
            timeline_.copy(committed);
        }
        if (leader_->member().refusal() != nullptr) {
            timeline_.note_too_few_copies();
        }
    }
    if (std::exchange(checked_promise_, timeline_.promised()) != timeline_.promised()) {
        check_copies();
    }
}

/// Any in-sync member may be the next leader, so this sees a loss before it happens.
void Cluster::check_copies() const {
    if (leader_ == nullptr || is_record_old_) {
        return;
    }
    REQUIRE((record_.in_sync.size() >= 2 || record_.recovery_term > term_));
    const WorldPosition promised{epoch_, Sequence{timeline_.promised()}};
    for (const Site& site : sites_) {
        if (site.is_up() && !site.has_ended() && !site.is_put_back &&
            std::ranges::count(record_.in_sync, site.id(), &cluster::Seat::id) > 0 &&
            !site.has_synced(promised)) {
            FAIL(site.address() << " is in sync in term " << record_.term
                                << ", and its disk lacks sequence " << timeline_.promised()
                                << " of term " << term_);
        }
    }
}

}  // namespace ecsd::test::simulation
