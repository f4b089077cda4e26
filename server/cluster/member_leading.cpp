// The parts of Member that begin a term, serve in it, and end it.

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cluster/election.hpp"
#include "cluster/member.hpp"

namespace ecsd::cluster {

Result<void> Member::begin_leading() {
    const View& view = view_.value();
    const ClusterRecord& won = view.record.value();
    // Rule `world_from_record`.
    if (!has_world()) {
        ECSD_TRY(replica_->found(won.world));
    }
    ECSD_TRY(enter_term(won));
    // Rule `epoch_first`.
    ECSD_TRY(journal().lead(won.term, now(), won.may_have_lost_handles));
    doubt_probe_ = 0;
    say(log::Level::info, fmt::format("this member leads term {}, from sequence {}", won.term,
                                      number(journal().ledger().sequence)));
    const auto progressed = [this] {
        if (leadership_ && !is_serving_ && !leadership_->is_cut_off()) {
            update_service();
        }
        on_progress();
    };
    leadership_ = std::make_unique<Leadership>(
        Leadership::Parts{settings_, journal(), replica_->source(), rounds_, now_, progressed},
        view);
    events.on_new_epoch();
    return {};
}

// Rule `never_refuse_journaled`: a client whose reply is held loses its connection, with no error.
void Member::step_down(std::string_view why) {
    if (!leadership_) {
        return;
    }
    say(is_leaving_ || handover_ ? log::Level::info : log::Level::warn,
        fmt::format("this member no longer leads: {}", why));
    coordinator_.resign();
    swap_.reset();
    is_serving_ = false;
    last_world_time_ = journal().now();
    leadership_ = nullptr;
    // Rule `only_leader_writes`.
    journal().follow();
    events.on_dismiss(
        {ErrorCode::shutting_down, "this member no longer leads", std::nullopt, leader_address()});
    rounds_.abandon();
    short_since_.reset();
    update_service();
}

void Member::update_service() {
    const bool is_draining = handover_ && handover_->stage == Handover::Stage::draining;
    const bool is_cut_off = leadership_ && leadership_->is_cut_off();
    const bool was_serving = std::exchange(
        is_serving_, leadership_ && leadership_->is_established() && !is_cut_off && !is_draining);
    if (was_serving && is_cut_off) {
        say(log::Level::warn,
            "neither the in-sync members nor etcd confirm that this member leads, so it serves no "
            "clients");
        events.on_dismiss({ErrorCode::shutting_down, "this member may no longer lead"});
    }

    const auto copies = leadership_ ? leadership_->copies() : 0;
    const bool is_short = leadership_ && copies < settings_.min_copies;
    short_since_ = is_short ? std::optional{short_since_.value_or(now_)} : std::nullopt;
    const bool took_writes = !refusal_;
    if (!is_serving_) {
        refusal_ = redirection();
    } else if (is_short) {
        refusal_ =
            failure(ErrorCode::too_few_copies,
                    "a change needs {} copies (--min-copies), and the leader reaches only {} "
                    "in-sync {}, with itself; nothing was changed",
                    settings_.min_copies, copies, copies == 1 ? "member" : "members");
    } else {
        refusal_.reset();
        isolation_ = timing::least_isolation;
    }
    if (is_serving_ && took_writes == is_short) {
        say(is_short ? log::Level::error : log::Level::info,
            is_short ? "too few in-sync members are reachable, so writes are refused"
                     : "this member takes writes");
        on_progress();
    }
    const bool hesitates = is_serving_ && is_short && may_be_replaced();
    if (std::exchange(is_hesitating_, hesitates) && !hesitates) {
        on_progress();
    }
    if (has_world()) {
        journal().pause_clock(refusal_.has_value());
    }
}

// A leader whose followers have gone to another must not fail requests that the other would take.
bool Member::may_be_replaced() const {
    const Time since = short_since_.value();
    return now_ - since < timing::hesitation &&
           (record() == nullptr || viewed_at_ < since ||
            could_others_serve(view_.value(), identity_.id, settings_.min_copies, false));
}

void Member::consider_swapping() {
    const ClusterRecord* const current = record();
    // While a swap is in doubt it waits for both sets, so it starts none that etcd may not answer.
    if (!leadership_ || swap_ || current == nullptr || !is_view_fresh() || etcd_failure_) {
        return;
    }
    ClusterRecord wanted = *current;
    if (auto seats = leadership_->propose_set()) {
        wanted.in_sync = std::move(*seats);
        std::string addresses;
        for (const Seat& seat : wanted.in_sync) {
            addresses += (addresses.empty() ? "" : ", ") + printable(seat.address);
        }
        say(log::Level::info, "the in-sync members are to be " + addresses);
    }
    wanted.successor = handover_ ? handover_->successor.id : Id{};
    wanted.may_have_lost_handles = wanted.may_have_lost_handles && !leadership_->is_epoch_synced();
    const bool is_naming = handover_ && handover_->stage == Handover::Stage::naming;
    const View& view = view_.value();
    const bool is_report_due =
        committed_sequence() > wanted.committed && now_ - reported_at_ >= timing::report;
    if (wanted != *current || !view.is_leased || is_naming || is_report_due) {
        wanted.committed = std::max(wanted.committed, committed_sequence());
        reported_at_ = now_;
        // Rule `compare_and_swap`.
        swap_ = {view.revision, std::move(wanted), !view.is_leased};
        call_etcd();
    }
}

void Member::consider_giving_way() {
    if (handover_ || record() == nullptr || !is_view_fresh()) {
        return;
    }
    const auto others_could_serve = [&](bool must_be_waiting) {
        return could_others_serve(view_.value(), identity_.id, settings_.min_copies,
                                  must_be_waiting);
    };
    const bool is_full = journal().refuses_writes();
    if ((is_full || is_disk_stuck()) && others_could_serve(false)) {
        if (const auto successor = choose_successor({})) {
            say(log::Level::warn, fmt::format("this member's disk is {}, so it hands over",
                                              is_full ? "full" : "stuck"));
            unfit_until_ = now_ + timing::retreat;
            begin_handover({.successor = *successor, .is_forced = true});
        }
    } else if (short_since_ && now_ - *short_since_ >= isolation_ &&
               leadership_->connections() < settings_.min_copies && others_could_serve(true)) {
        isolation_ = std::min(2 * isolation_, timing::longest_isolation);
        unfit_until_ = now_ + timing::retreat;
        step_down("too few members reach it, and the others could serve");
    }
}

}  // namespace ecsd::cluster
