// The parts of Member that read the record, swap it, and learn what came of that.

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "cluster/election.hpp"
#include "cluster/member.hpp"

namespace ecsd::cluster {

const ClusterRecord* Member::record() const noexcept {
    return is_record_valid_ && view_ && view_->record ? &*view_->record : nullptr;
}

bool Member::is_view_fresh() const noexcept {
    return view_ && now_ - viewed_at_ < timing::view_life;
}

bool Member::is_call_due() const {
    const bool is_unsettled =
        swap_ || recovery_ || handover_ || vacant_since_ ||
        (leadership_ ? leadership_->is_in_doubt() || leadership_->awaits_presence()
                     : !hears_leader());
    const Time pause = !is_unsettled ? timing::poll : etcd_failure_ ? timing::beat : Time{};
    return now_ - called_at_ >= pause;
}

// One call at a time, so each view is newer than the last.
void Member::call_etcd() {
    if (has_stopped_ || std::exchange(is_calling_, true)) {
        return;
    }
    called_at_ = now_;
    auto done = [this, round = rounds_.closed()](const Result<View>& view) {
        is_calling_ = false;
        if (!has_stopped_) {
            view ? take_view(*view, round) : take_failure(view.error());
        }
    };
    // Rule `repeat_swap`.
    swap_ && !is_blind() ? coordinator_.swap(*swap_, std::move(done))
                         : coordinator_.read(std::move(done));
}

void Member::take_failure(const Error& error) {
    if (!std::exchange(etcd_failure_, error)) {
        environment_.log.write(
            log::Level::warn,
            fmt::format("etcd cannot be used, so there is no failover: {}", error.message));
    }
    if (recovery_) {
        end_recovery(failure(recovery_->output ? ErrorCode::outcome_unknown : ErrorCode::timed_out,
                             "etcd cannot be used: {}", error.message));
    }
}

void Member::take_view(View view, std::uint64_t round) {
    if (std::exchange(etcd_failure_, std::nullopt)) {
        say(log::Level::info, "etcd answers again");
    }
    if (is_blind()) {
        end_blindness();
    }
    last_view_ = environment_.steady_clock();
    view_ = std::move(view);
    viewed_at_ = now_;
    if (const auto judged = judge_record(); !judged) {
        stop(judged.error());
        return;
    }
    const ClusterRecord* const current = record();
    // Rule `refuse_lower_terms`.
    if (current != nullptr && current->term > identity_.term) {
        replica_->aim_at({}, {});
    }
    if (current != nullptr && leadership_ &&
        (current->term != identity_.term || current->leader.id != identity_.id)) {
        step_down(fmt::format("term {} has begun", current->term));
    }
    if (swap_ && swap_->revision != view_->revision) {
        learn_outcome(std::exchange(swap_, std::nullopt).value());
    }
    if (current != nullptr && leadership_) {
        leadership_->believe(*view_, round, swap_.has_value());
    } else if (current != nullptr && current->term > identity_.term &&
               (has_world() || !is_in_sync(*current, identity_.id))) {
        // If this fails, it follows nobody, and tries again with the next view.
        static_cast<void>(enter_term(*current));
    }
    if (has_stopped_) {
        return;
    }

    go_on_with_recovery();
    if (!leadership_) {
        consider_seeking();
    }
    go_on_with_handover();
    update_service();
    consider_swapping();
    flush();
    coordinator_.announce(presence());
    if (swap_) {
        call_etcd();
    }
}

bool Member::is_blind() const {
    return environment_.steady_clock() - last_view_ > timing::blindness;
}

// The record may have left this member out meanwhile, and then have been put back.
void Member::end_blindness() {
    if (leadership_ && leadership_->is_cut_off()) {
        step_down("it has been cut off from the others and from etcd");
    }
    if (leadership_) {
        return;
    }
    doubt_itself();
    swap_.reset();
    coordinator_.resign();
    if (recovery_ && recovery_->output) {
        end_recovery(failure(ErrorCode::outcome_unknown, "etcd has not answered in time"));
    }
}

Result<void> Member::judge_record() {
    const View& view = view_.value();
    const bool was_valid = std::exchange(is_record_valid_, false);
    // Rule `same_world`.
    if (view.record && has_world() && view.record->world != world()) {
        return failure(
            ErrorCode::wrong_world,
            "{} holds world {}, and the cluster {} has world {}. The directory keeps "
            "its world; {}",
            environment_.disk.path({}), to_string(world()), settings_.name,
            to_string(view.record->world),
            identity_.term == 0
                ? "give it another --cluster name, or join with an empty one"
                : "it was that cluster's, so etcd has lost the record and others have founded it "
                  "anew. To go back, stop those, delete the cluster's keys, and recover");
    }
    // Rule `new_disk_new_id`, for a directory that has been put back from before its seed. Only a
    // founder is in sync before it has a world.
    const auto has_lost_its_world = [&](const ClusterRecord& record) {
        return record.term < identity_.term ||
               (record.in_sync.size() > 1 && is_in_sync(record, identity_.id));
    };
    if (view.record && !has_world() && has_lost_its_world(*view.record)) {
        replica_->aim_at({}, {});
        ECSD_TRY(keep({.id = environment_.random(), .cluster = settings_.name}));
        revision_ = 0;
    }
    // A record that has gone back, as from a backup of etcd, may name members that lack commits.
    const auto knows_more = [&](const Presence& other) {
        return other.world == view.record->world &&
               std::pair{other.term, other.revision} > std::pair{view.record->term, view.revision};
    };
    is_record_valid_ =
        view.record &&
        std::pair{view.record->term, view.revision} >= std::pair{identity_.term, revision_} &&
        std::ranges::none_of(view.present, knows_more);
    if (is_record_valid_ && view.record->term == identity_.term) {
        revision_ = view.revision;
    }
    if (was_valid && !is_record_valid_) {
        say(log::Level::error,
            "etcd has lost the cluster's record, so there is no failover until it is recovered");
    }
    return {};
}

void Member::learn_outcome(const Swap& swap) {
    const ClusterRecord* const current = record();
    if (leadership_) {
        if (handover_ && handover_->stage == Handover::Stage::naming && current != nullptr &&
            current->successor == handover_->successor.id) {
            begin_stage(Handover::Stage::draining);
        }
        return;
    }
    // Rules `believe_record` and `ignore_late_win`.
    const bool has_won = current != nullptr && current->leader.id == identity_.id &&
                         current->term == swap.record.term && current->term > identity_.term;
    const auto begun = has_won && !is_leaving_ ? begin_leading() : Result<void>{};
    if (!begun) {
        environment_.log.write(log::Level::error,
                               "this member cannot lead: " + begun.error().message);
        unfit_until_ = now_ + timing::retreat;
    }
    if (!leadership_) {
        coordinator_.resign();
        contending_since_.reset();
    }
    if (recovery_ && recovery_->output) {
        end_recovery(leadership_ ? Result<Output>{*recovery_->output}
                     : !begun    ? begun.error()
                                 : failure(ErrorCode::not_applied,
                                           "etcd's record changed meanwhile, so nothing was done"));
    }
}

// Rule `sync_term`.
Result<void> Member::enter_term(const ClusterRecord& record) {
    Identity identity = identity_;
    identity.term = record.term;
    const bool was_recovered = identity_.term > 0 && record.recovery_term > identity_.term;
    if (was_recovered) {
        identity.brought = {};
    } else if (identity_.term == 0 && has_world()) {
        identity.brought = journal().ledger().sequence;
    }
    ECSD_TRY(keep(std::move(identity)));
    if (was_recovered && has_world()) {
        journal().share_commits();
    }
    revision_ = view_.value().revision;
    vacant_since_.reset();
    contending_since_.reset();
    heard_at_.reset();
    return {};
}

}  // namespace ecsd::cluster
