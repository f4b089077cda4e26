// The parts of Member that say how it stands.

#include <algorithm>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cluster/election.hpp"
#include "cluster/member.hpp"
#include "replication/leader/sender.hpp"

namespace ecsd::cluster {

std::string Member::leader_address() const {
    const ClusterRecord* const current = record();
    if (hears_leader()) {
        return replica_->leader();
    }
    if (current != nullptr && view_.value().is_leased && current->leader.id != identity_.id) {
        return current->leader.address;
    }
    return handover_ ? handover_->successor.address : std::string();
}

Error Member::redirection() const {
    auto leader = leader_address();
    return {
        ErrorCode::not_leader,
        leader.empty()
            ? fmt::format("the cluster {} has no leader that serves: {}", settings_.name, problem())
            : fmt::format("this member does not lead the cluster {}; its leader is at {}",
                          settings_.name, printable(leader)),
        std::nullopt, leader};
}

std::string Member::problem() const {
    const ClusterRecord* const current = record();
    if (leadership_ && leadership_->is_cut_off()) {
        return "neither the in-sync members nor etcd confirm that this member still leads";
    }
    if (leadership_ && (short_since_ || !leadership_->is_established())) {
        return fmt::format("a change needs {} copies, and the leader reaches only {} in sync",
                           settings_.min_copies, leadership_->copies());
    }
    if (etcd_failure_) {
        return "etcd cannot be used: " + etcd_failure_->message;
    }
    if (!view_) {
        return "etcd has yet to answer";
    }
    const auto has_joined = [](const Presence& other) { return other.term > 0; };
    if (current == nullptr &&
        (identity_.term > 0 || view_->record || std::ranges::any_of(view_->present, has_joined))) {
        return "etcd has lost the cluster's record, so the cluster must be recovered";
    }
    if (current == nullptr) {
        return "the cluster has yet to be founded";
    }
    if (leadership_) {
        return is_serving_ ? "" : "this member is handing over";
    }
    if (view_->is_leased && current->term > identity_.term) {
        return "this member cannot write the new term to its directory";
    }
    if (view_->is_leased && current->leader.id != identity_.id) {
        const auto why = replica_->status().problem;
        if (why.empty()) {
            return hears_leader() ? "" : "the leader is silent";
        }
        return "this member does not follow the leader: " + why;
    }
    if (auto why = impasse(); !why.empty()) {
        return why;
    }
    const auto could_lead = [&](const Presence& other) { return is_in_sync(*current, other.id); };
    return is_in_sync(*current, identity_.id) || std::ranges::any_of(view_->present, could_lead)
               ? "a leader is being chosen"
               : "no in-sync member is running; start one, or recover the cluster";
}

std::vector<MemberStatus> Member::members() const {
    std::vector<MemberStatus> all;
    const auto entry = [&](const Seat& seat) -> MemberStatus& {
        const auto found = std::ranges::find(
            all, seat.id, [](const MemberStatus& known) { return known.seat.id; });
        return found != all.end() ? *found : all.emplace_back(MemberStatus{seat});
    };
    const auto note = [&](const Presence& member) {
        MemberStatus& status = entry({member.id, member.address});
        status.activity = member.activity;
        status.sequence = member.sequence;
    };
    if (view_) {
        std::ranges::for_each(view_->present, note);
    }
    note(presence_with_end());
    if (const ClusterRecord* current = record()) {
        for (const Seat& seat : current->in_sync) {
            entry(seat).is_in_sync = true;
        }
    }
    if (leadership_) {
        entry({identity_.id}).is_connected = true;
        for (const auto& follower : leadership_->followers()) {
            if (follower.sender != nullptr) {
                const auto link = follower.sender->status();
                MemberStatus& status = entry(follower.seat);
                status.activity = Activity::following;
                status.is_connected = true;
                status.is_seeding = link.is_seeding;
                status.sequence = link.sequence;
                status.lag_records = link.lag_records;
            }
        }
    }
    std::ranges::sort(all, {}, [](const MemberStatus& member) -> const std::string& {
        return member.seat.address;
    });
    return all;
}

Status Member::status() const {
    return {.name = settings_.name,
            .member = identity_.id,
            .activity = activity(),
            .term = identity_.term,
            .leader = leadership_ ? address_ : leader_address(),
            .min_copies = settings_.min_copies,
            .takes_writes = !refusal_,
            .committed = committed_sequence(),
            .reaches_etcd = view_ && !etcd_failure_,
            .problem = problem(),
            .members = members()};
}

}  // namespace ecsd::cluster
