#include "cluster/leadership.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "cluster/election.hpp"
#include "replication/leader/sender.hpp"

namespace ecsd::cluster {

Leadership::Leadership(Parts parts, const View& view)
    : parts_(std::move(parts)),
      own_(view.record.value().leader),
      term_(view.record.value().term),
      epoch_index_(parts_.journal.ledger().index),
      began_at_(parts_.now),
      confirmed_at_(parts_.now),
      beat_at_(parts_.now) {
    parts_.source.lead(this);
    believe(view, 0, false);
}

Leadership::~Leadership() {
    parts_.source.lead(nullptr);
}

Leadership::Follower& Leadership::entry_for(Id member) {
    const auto found =
        std::ranges::find(followers_, member, [](const Follower& known) { return known.seat.id; });
    return found != followers_.end() ? *found : followers_.emplace_back(Follower{{member}});
}

// ---- Committing

void Leadership::flush() {
    const journal::Journal& journal = parts_.journal;
    const auto& ledger = journal.ledger();
    const bool has_closed = parts_.rounds.close(
        {static_cast<std::uint64_t>(journal.awaited()), ledger.sequence, journal.appended_bytes()});
    const auto sample_bytes = journal.sampler().taken_bytes();
    if (has_closed || ledger.index != sent_index_ || sample_bytes != sent_sample_bytes_) {
        sent_index_ = ledger.index;
        sent_sample_bytes_ = sample_bytes;
        parts_.source.wake_members();
        settle();
    }
}

void Leadership::settle() {
    Rounds& rounds = parts_.rounds;
    const auto before = std::pair{committed_, rounds.confirmed()};
    // Rule `leader_syncs`.
    auto held_by_all = synced();
    auto answered_by_all = rounds.closed();
    std::size_t in_sync = 1;
    for (const Follower& follower : followers_) {
        in_sync += follower.is_in_sync ? 1 : 0;
        // Rules `wait_for_all`, `wait_before_adding` and `wait_until_removed`.
        if (follower.is_awaited()) {
            held_by_all = std::min(held_by_all, follower.confirmed.synced.index);
            answered_by_all = std::min(answered_by_all, follower.confirmed.round);
        }
    }
    // Rules `epoch_first` and `enough_copies`.
    if (held_by_all >= epoch_index_ && in_sync >= parts_.settings.min_copies) {
        committed_ = std::max(committed_, held_by_all);
    }
    rounds.commit(committed_);
    confirm_term(answered_by_all);
    parts_.journal.commit({committed_, rounds.shown().sequence});
    if (committed_ != before.first) {
        parts_.source.wake_replicas();
    }
    if (before != std::pair{committed_, rounds.confirmed()}) {
        parts_.on_progress();
    }
}

// Rule `confirm_reads`.
void Leadership::confirm_term(std::uint64_t round) {
    if (parts_.rounds.confirm(round)) {
        confirmed_at_ = parts_.now;
        parts_.source.wake_replicas();
    }
}

bool Leadership::is_in_doubt() const {
    return std::ranges::any_of(followers_, [&](const Follower& follower) {
        return follower.is_awaited() &&
               (follower.sender == nullptr || parts_.now - follower.answered_at > timing::quiet);
    });
}

// ---- The followers' links

// A link belongs to one term and one leader.
Result<void> Leadership::check(const replication::Follow& follow) const {
    if (follow.standing.leader != own_.id || follow.standing.term != term_ ||
        follow.standing.member == own_.id) {
        return failure(ErrorCode::not_leader, "this member is not the leader of term {}",
                       follow.standing.term);
    }
    return {};
}

void Leadership::joined(Id member, replication::Sender& sender) {
    if (auto* const earlier = entry_for(member).sender) {
        earlier->fail({ErrorCode::superseded,
                       "this member has connected again; if two directories are clones of one "
                       "volume, start one of them empty"});
    }
    Follower& follower = entry_for(member);
    follower.sender = &sender;
    follower.confirmed = {};
    follower.heard_at = follower.answered_at = follower.progressed_at = parts_.now;
}

void Leadership::confirmed(Id member, const replication::Confirm& confirm) {
    Follower& follower = entry_for(member);
    follower.heard_at = parts_.now;
    if (confirm.round > follower.confirmed.round) {
        follower.answered_at = parts_.now;
    }
    if (confirm.synced.index > follower.confirmed.synced.index) {
        follower.progressed_at = parts_.now;
    }
    follower.confirmed = confirm;
    settle();
}

void Leadership::left(const replication::Sender& sender) noexcept {
    const auto found = std::ranges::find(followers_, &sender, &Follower::sender);
    if (found != followers_.end()) {
        found->sender = nullptr;
        found->has_left = true;
    }
}

bool Leadership::keeps_up(const Follower& follower) const {
    const Time now = parts_.now;
    if (follower.sender == nullptr) {
        return !follower.has_left && follower.is_present && now - began_at_ < timing::joining;
    }
    return !follower.confirmed.is_full && now - follower.heard_at < timing::silence &&
           now - follower.progressed_at < timing::stall_with(parts_.rounds.uncommitted_bytes());
}

void Leadership::tick(bool is_view_fresh) {
    const Time now = parts_.now;
    const auto near = std::max(std::exchange(committed_at_tick_, committed_), epoch_index_);
    for (Follower& follower : followers_) {
        const auto held = follower.confirmed.synced.index;
        if (follower.is_busy && is_view_fresh && follower.sender != nullptr) {
            follower.sender->excuse();
            follower.heard_at = follower.progressed_at = now;
        } else if (held >= parts_.journal.ledger().index) {
            follower.progressed_at = now;
        }
        follower.is_joining =
            !follower.is_in_sync && follower.sender != nullptr && is_view_fresh &&
            follower.is_fit && keeps_up(follower) &&
            (follower.is_joining || (held >= near && follower.confirmed.has_kept_marks));
    }
    std::erase_if(followers_, [](const Follower& follower) {
        return follower.sender == nullptr && !follower.is_awaited();
    });
    if (now - beat_at_ >= timing::beat) {
        beat_at_ = now;
        parts_.rounds.open();
    }
    settle();
}

std::size_t Leadership::copies() const {
    return 1 + std::ranges::count_if(followers_, [&](const Follower& follower) {
               return follower.is_in_sync && keeps_up(follower);
           });
}

std::size_t Leadership::connections() const {
    return 1 + std::ranges::count_if(followers_, [&](const Follower& follower) {
               return follower.sender != nullptr &&
                      parts_.now - follower.heard_at < timing::silence;
           });
}

bool Leadership::could_succeed(const Follower& follower) const {
    return follower.is_in_sync && follower.is_fit && follower.sender != nullptr &&
           keeps_up(follower);
}

// ---- The in-sync set

// Rule `believe_record`.
void Leadership::believe(const View& view, std::uint64_t round, bool is_swap_in_doubt) {
    const ClusterRecord& record = view.record.value();
    for (const Seat& seat : record.in_sync) {
        if (seat.id != own_.id) {
            entry_for(seat.id).seat = seat;
        }
    }
    for (Follower& follower : followers_) {
        const Id id = follower.seat.id;
        follower.is_in_sync = is_in_sync(record, id);
        // Rule `repeat_swap`.
        follower.is_being_added = follower.is_being_added && is_swap_in_doubt;
        const Presence* presence = find_present(view, id);
        follower.is_present = presence != nullptr;
        follower.is_fit = presence != nullptr && presence->is_fit;
        follower.is_busy = presence != nullptr && presence->is_busy;
        if (follower.is_fit) {
            follower.seat.address = presence->address;
        }
    }
    const bool is_news = round > parts_.rounds.confirmed();
    confirm_term(round);
    settle();
    if (is_news) {
        parts_.on_progress();
    }
}

// Rules `add_caught_up` and `add_after_epoch`. For `forget_removed`, it needs a link that is alive.
bool Leadership::may_add(const Follower& follower) const {
    return follower.is_joining && !follower.is_in_sync && follower.sender != nullptr &&
           follower.confirmed.synced.index >= std::max(committed_, epoch_index_);
}

// Rule `keep_enough`: those that keep up stay, and they are enough.
bool Leadership::may_remove(const Follower& follower) const {
    return follower.is_in_sync && !keeps_up(follower) && copies() >= parts_.settings.min_copies;
}

bool Leadership::wants_other_set() const {
    return std::ranges::any_of(followers_, [&](const Follower& follower) {
        return may_add(follower) || may_remove(follower);
    });
}

bool Leadership::awaits_presence() const {
    return std::ranges::any_of(followers_, [&](const Follower& follower) {
        return !follower.is_in_sync && !follower.is_fit && follower.sender != nullptr &&
               keeps_up(follower) && follower.confirmed.synced.index >= epoch_index_;
    });
}

std::optional<std::vector<Seat>> Leadership::propose_set() {
    if (!wants_other_set()) {
        return std::nullopt;
    }
    std::vector seats{own_};
    for (Follower& follower : followers_) {
        // Rule `wait_before_adding`.
        follower.is_being_added = may_add(follower);
        if (follower.is_being_added || (follower.is_in_sync && !may_remove(follower))) {
            seats.push_back(follower.seat);
        }
    }
    return seats;
}

}  // namespace ecsd::cluster
