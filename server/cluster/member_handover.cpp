// The parts of Member that move the leadership when they are asked to.

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cluster/election.hpp"
#include "cluster/member.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::cluster {
namespace {

using commands::HistoryAdmin;

HistoryAdmin::Output succession(const ClusterRecord& record, Sequence sequence,
                                std::vector<std::string> report = {}) {
    return [record, sequence, report = std::move(report)](commands::ReplyWriter& reply) {
        auto& builder = reply.prepare(0).builder();
        const wire::Id member{record.leader.id.high, record.leader.id.low};
        const auto address = builder.CreateString(record.leader.address);
        reply.add(0,
                  wire::CreateSuccession(builder, &member, address, record.term, number(sequence),
                                         builder.CreateVectorOfStrings(report)));
    };
}

/// An address wins over the start of an id.
Result<const Leadership::Follower*> find_named(const std::vector<Leadership::Follower>& followers,
                                               std::string_view name) {
    std::vector<const Leadership::Follower*> found;
    for (const auto& follower : followers) {
        if (follower.seat.address == name && follower.sender != nullptr) {
            return &follower;
        }
        if (follower.seat.address == name ||
            to_string(follower.seat.id).starts_with(lower_case(name))) {
            found.push_back(&follower);
        }
    }
    if (found.size() != 1) {
        return failure(ErrorCode::invalid_argument,
                       "{} is {} follower's address, or the start of its id", in_quotes(name),
                       found.empty() ? "no" : "more than one");
    }
    return found.front();
}

}  // namespace

void Member::run(const wire::Command& command, const records::Origin& origin,
                 const access::Rights& rights, const Answer& answer) {
    if (const auto* handover = command.action_as_Handover()) {
        ask_to_hand_over(view(handover->successor()), answer);
    } else if (const auto* recover = command.action_as_Recover(); recover == nullptr) {
        ask_history(command, origin, rights, answer);
    } else if (recovery_) {
        answer(failure(ErrorCode::limit_exceeded, "another recovery is under way; try again"));
    } else {
        recovery_ = {recover->allow_loss(), answer};
        call_etcd();
    }
}

void Member::ask_history(const wire::Command& command, const records::Origin& origin,
                         const access::Rights& rights, const Answer& answer) {
    const bool is_snapshot = command.action_type() == wire::Action::Snapshot;
    const bool takes_sample = is_snapshot || command.action_type() == wire::Action::Backup;
    replica_->run(
        command, origin, rights,
        [this, answer, is_snapshot, takes_sample, debt = debts_](const Result<Output>& outcome) {
            // One that waits for a commit ends only as the member closes, after its
            // sessions have gone.
            if (has_stopped_) {
                return;
            }
            // Or a failover could take back sampled values that the file has.
            if (takes_sample && outcome && leadership_ && !short_since_) {
                journal().record_last_moment();
            }
            // A backup promises nothing of the cluster, and is most wanted just now.
            answer(is_snapshot && outcome && short_since_
                       ? failure(ErrorCode::too_few_copies,
                                 "the snapshot is on the leader's disk alone: {}", problem())
                       : outcome);
            if (handover_ && handover_->stage == Handover::Stage::draining) {
                handover_->last_round = rounds_.open();
            }
        });
}

// ---- Handover

void Member::ask_to_hand_over(std::string_view successor, const Answer& answer) {
    if (handover_) {
        answer(failure(ErrorCode::limit_exceeded, "another handover is under way; try again"));
    } else if (!is_serving_) {
        answer(redirection());
    } else if (successor == address_ || lower_case(successor) == to_string(identity_.id)) {
        const Seat own{identity_.id, address_};
        answer(succession({.term = identity_.term, .leader = own}, committed_sequence()));
    } else if (const auto chosen = choose_successor(successor)) {
        begin_handover({.successor = *chosen, .answer = answer});
    } else {
        answer(chosen.error());
    }
}

Result<Seat> Member::choose_successor(std::string_view named) const {
    const auto& followers = leadership_->followers();
    if (!named.empty()) {
        const auto found = find_named(followers, named);
        ECSD_TRY(found);
        if (!leadership_->could_succeed(**found)) {
            return failure(ErrorCode::invalid_argument,
                           "{} cannot take over, since it is not in sync, or not reachable",
                           in_quotes(named));
        }
        return (*found)->seat;
    }
    const auto rank = [&](const Leadership::Follower& follower) {
        return std::pair{leadership_->could_succeed(follower), follower.confirmed.synced.index};
    };
    const auto best = std::ranges::max_element(followers, {}, rank);
    if (best == followers.end() || !leadership_->could_succeed(*best)) {
        return failure(ErrorCode::too_few_copies,
                       "no other member is in sync and reachable, so none can take over");
    }
    return best->seat;
}

void Member::begin_handover(Handover handover) {
    const bool has_successor = handover.successor.id != Id{};
    if (has_successor) {
        say(log::Level::info, "handing over to " + printable(handover.successor.address));
    }
    handover_ = std::move(handover);
    // While it still serves, so that a cluster whose etcd is down keeps its leader.
    begin_stage(has_successor ? Handover::Stage::naming : Handover::Stage::draining);
    consider_swapping();
}

void Member::begin_stage(Handover::Stage stage) {
    Handover& handover = handover_.value();
    handover.stage = stage;
    handover.deadline = now_ + (handover.is_forced ? timing::forced_stage : timing::handover_stage);
    if (stage == Handover::Stage::waiting) {
        handover.last_index = journal().ledger().index;
        step_down("it has handed over");
    } else if (stage == Handover::Stage::draining) {
        // Rule `drain`.
        const bool took_writes = !refusal_;
        update_service();
        events.on_drain({ErrorCode::shutting_down, "this member is handing over", std::nullopt,
                         handover.successor.address});
        if (took_writes) {
            journal().record_last_moment();
        }
        handover.last_round = rounds_.open();
        flush();
    }
}

void Member::go_on_with_handover() {
    if (!handover_) {
        return;
    }
    using enum Handover::Stage;
    const auto stage = handover_->stage;
    if (stage == waiting) {
        await_successor();
    } else if (!leadership_) {
        end_handover(redirection());
    } else if (stage == draining && debts_.use_count() == 1 && leadership_->is_all_committed() &&
               rounds_.released() >= handover_->last_round) {
        begin_stage(waiting);
    } else if (now_ >= handover_->deadline && handover_->is_forced) {
        begin_stage(stage == naming ? draining : waiting);
    } else if (now_ >= handover_->deadline) {
        end_handover(failure(ErrorCode::timed_out, "{}, so this member still leads",
                             stage == naming ? "etcd's record could not be changed"
                                             : "its last changes were not committed in time"));
    }
}

void Member::await_successor() {
    const Handover& handover = handover_.value();
    const ClusterRecord* const current = record();
    const auto* successor = view_ ? find_present(*view_, handover.successor.id) : nullptr;
    if (current != nullptr && journal().commit_point().index > handover.last_index) {
        end_handover(current->leader.id == handover.successor.id
                         ? Result<Output>{succession(*current, committed_sequence())}
                         : failure(ErrorCode::timed_out,
                                   "{} did not take over in time, so {} leads",
                                   printable(handover.successor.address),
                                   printable(current->leader.address)));
    } else if (now_ >= handover.deadline ||
               (is_leaving_ && (successor == nullptr || !successor->is_fit))) {
        end_handover(
            failure(ErrorCode::timed_out, "this member no longer leads, and no other serves yet"));
    }
}

void Member::end_handover(const Result<Output>& outcome) {
    if (const auto answer = std::exchange(handover_, std::nullopt).value().answer) {
        answer(outcome);
    }
}

// ---- Recovery

void Member::go_on_with_recovery() {
    if (!recovery_ || recovery_->output || swap_) {
        return;
    }
    const Presence own = presence_with_end();
    auto plan = plan_recovery(view_.value(), record() != nullptr, own, settings_.min_copies);
    if (!plan) {
        end_recovery(plan.error());
        return;
    }
    auto output = succession(plan->swap.record, own.sequence, plan->report);
    if (!recovery_->is_confirmed) {
        end_recovery(output);
        return;
    }
    say(log::Level::warn,
        fmt::format("recovering the cluster from sequence {}", number(own.sequence)));
    step_down("the cluster is being recovered");
    recovery_->output = std::move(output);
    swap_ = plan->swap;
}

void Member::end_recovery(const Result<Output>& outcome) {
    std::exchange(recovery_, std::nullopt).value().answer(outcome);
}

}  // namespace ecsd::cluster
