// The parts of Member that follow a leader, and seek to take its place.

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "cluster/election.hpp"
#include "cluster/member.hpp"

namespace ecsd::cluster {
namespace {

/// Each attempt loads the world again.
constexpr std::chrono::seconds pause_after_failed_cut{10};

}  // namespace

bool Member::hears_leader() const noexcept {
    return replica_->is_connected() && heard_at_ && now_ - *heard_at_ <= timing::quiet;
}

// Rules `only_in_sync` and `wait_for_lease`.
bool Member::is_contending() const {
    const ClusterRecord* const current = record();
    return current != nullptr && is_view_fresh() && !view_.value().is_leased && !is_leaving_ &&
           is_in_sync(*current, identity_.id) && vacant_since_ &&
           (contending_since_ || !hears_leader() || now_ - *vacant_since_ >= timing::renewal);
}

// A contender follows nobody, so that its journal stands still while the longest is chosen.
void Member::choose_leader() {
    if (replica_->take_sign_of_leader()) {
        heard_at_ = now_;
    }
    if (now_ - beat_at_ >= timing::beat) {
        beat_at_ = now_;
        replica_->beat();
    }
    contending_since_ =
        is_contending() ? std::optional{contending_since_.value_or(now_)} : std::nullopt;
    const ClusterRecord* const current = record();
    if (current == nullptr) {
        return;
    }
    // Rule `sync_term`.
    if (current->term != identity_.term || current->leader.id == identity_.id ||
        contending_since_) {
        replica_->aim_at({}, {});
        return;
    }
    const Presence* leader = find_present(view_.value(), current->leader.id);
    const bool is_busy = is_view_fresh() && leader != nullptr && leader->is_busy;
    if (is_busy) {
        replica_->excuse_leader();
    }
    // Without etcd, nothing tells a leader that is busy from one that is out of reach.
    if (is_busy || replica_->leader().empty() || (!is_view_fresh() && replica_->is_connected())) {
        aimed_at_ = now_;
    }
    // After a partition, a new connection is quicker than TCP's next retransmission.
    if (now_ - std::max(aimed_at_, heard_at_.value_or(Time{})) > timing::silence) {
        aimed_at_ = now_;
        replica_->aim_at({}, {});
    }
    replica_->aim_at(current->leader.address, {identity_.id, current->leader.id, current->term});
}

// Rule `compare_first`.
void Member::doubt_itself() {
    doubt_ = environment_.random().low | 1U;
    doubt_probe_ = replica_->probe();
}

std::string Member::impasse() const {
    const auto objection =
        contending_since_ && record() != nullptr
            ? objection_to(view_.value(), presence_with_end(), settings_.min_copies)
            : std::nullopt;
    return objection && objection->lasts
               ? fmt::format(
                     "this member does not take over, since {}. If no other does, start "
                     "the other members, or recover the cluster",
                     objection->why)
               : "";
}

void Member::consider_seeking() {
    const View& view = view_.value();
    if (record() == nullptr) {
        consider_founding();
        return;
    }
    vacant_since_ = view.is_leased ? std::nullopt : std::optional{vacant_since_.value_or(now_)};
    choose_leader();
    const Presence own = presence_with_end();
    if (swap_ || !contending_since_ || now_ - *contending_since_ < deference(view, own)) {
        return;
    }
    if (!objection_to(view, own, settings_.min_copies)) {
        swap_ = seek_term(view, own, settings_.min_copies);
    } else if (const auto why = impasse();
               std::exchange(logged_impasse_, why) != why && !why.empty()) {
        say(log::Level::warn, why);
    }
}

void Member::consider_founding() {
    // A replica's leader may still be writing to that world.
    const bool is_free = may_found(view_.value(), presence_with_end()) && !is_leaving_ &&
                         !(has_world() && journal().manifest().is_replica);
    vacant_since_ = is_free ? std::optional{vacant_since_.value_or(now_)} : std::nullopt;
    if (!swap_ && vacant_since_ && (has_world() || now_ - *vacant_since_ >= timing::founding)) {
        // Rule `world_from_record`.
        swap_ = found_cluster(presence(), has_world() ? world() : environment_.random());
    }
}

// Rule `cut_tail`. No leader that keeps the rules asks for a committed change.
Result<void> Member::cut(journal::Place place) {
    const journal::Ledger& ledger = journal().ledger();
    auto sure = std::max(identity_.brought, journal().commit_point().sequence);
    // Another leader has served this very term, which etcd has forgotten.
    if (ledger.term == identity_.term && ledger.sequence > ledger.epochs.back().start) {
        sure = ledger.sequence;
    }
    if (place.sequence < sure) {
        const auto why = failure(
            ErrorCode::history_lost,
            "{0} has changes up to sequence {1} that were acknowledged, and the cluster's leader "
            "lacks those after {2}. Nothing was cut. `ecsd replay {0} --into NEW` makes a world of "
            "them; join the cluster with an empty directory",
            environment_.disk.path({}), number(sure), number(place.sequence));
        stop(why);
        return why;
    }
    if (now_ < next_cut_) {
        return failure(ErrorCode::disk_error, "its journal could not be cut");
    }
    auto done = replica_->cut(place);
    next_cut_ = done ? Time{} : now_ + pause_after_failed_cut;
    return done;
}

}  // namespace ecsd::cluster
