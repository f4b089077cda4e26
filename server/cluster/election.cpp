#include "cluster/election.hpp"

#include <algorithm>
#include <cstdint>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::cluster {
namespace {

/// Without the record, nothing says how high the terms of absent members are.
constexpr std::uint64_t unknown_terms = 1000;

template <class Test>
auto count_others(const View& view, Id own, Test test) {
    return static_cast<std::size_t>(std::ranges::count_if(
        view.present, [&](const Presence& other) { return other.id != own && test(other); }));
}

bool is_candidate(const View& view, const Presence& member) {
    return member.is_fit && is_in_sync(view.record.value(), member.id);
}

bool takes_over_by_itself(const View& view, const Presence& member, std::size_t min_copies) {
    if (!is_in_sync(view.record.value(), member.id)) {
        return false;
    }
    const bool has_told_its_end = member.activity == Activity::waiting && !member.address.empty();
    const auto objection = objection_to(view, member, min_copies);
    return !has_told_its_end || !objection || !objection->lasts;
}

Result<void> check_recovery_is_needed(const View& view, bool is_record_valid, const Presence& own,
                                      std::size_t min_copies) {
    const auto needless = [](const std::string& why) {
        return failure(ErrorCode::invalid_argument, "{}, so nothing was changed", why);
    };
    if (is_record_valid && view.is_leased) {
        return needless("the cluster has a leader, and needs no recovery");
    }
    if (is_record_valid && takes_over_by_itself(view, own, min_copies)) {
        return needless("this member is in sync, and takes over by itself");
    }
    for (const Presence& other : view.present) {
        const auto address = printable(other.address);
        if (is_record_valid && other.id != own.id &&
            takes_over_by_itself(view, other, min_copies)) {
            return needless(fmt::format("{} is in sync, and takes over by itself", address));
        }
        if (other.id != own.id && other.activity == Activity::leading) {
            return needless(fmt::format("{} still leads, and must be the one to recover", address));
        }
    }
    if (own.activity == Activity::following) {
        return needless("this member still has a leader, which must be the one to recover");
    }
    if (own.world == Id{}) {
        return needless(
            "this member holds no world; recover on one that does, or start afresh under another "
            "--cluster name");
    }
    return {};
}

std::vector<std::string> describe_loss(const View& view, bool is_record_valid,
                                       const Presence& own) {
    std::vector lines{fmt::format("{} has the world up to sequence {}.", printable(own.address),
                                  number(own.sequence))};
    if (own.activity == Activity::leading) {
        lines.emplace_back("It still leads, so nothing is lost.");
        return lines;
    }
    lines.emplace_back("Every later change is lost to the cluster, even if it was acknowledged.");
    if (!is_record_valid) {
        lines.emplace_back(
            "etcd no longer says who was in sync, so a member that is not running may have more.");
    }
    for (const Seat& seat : is_record_valid ? view.record.value().in_sync : std::vector<Seat>{}) {
        if (seat.id != own.id && find_present(view, seat.id) == nullptr) {
            lines.push_back(
                fmt::format("{} was in sync, and is not running. If its directory still exists, "
                            "start it instead.",
                            printable(seat.address)));
        }
    }
    if (view.record && view.record->committed > own.sequence) {
        lines.push_back(fmt::format("The cluster had committed at least sequence {}.",
                                    number(view.record->committed)));
    }
    for (const Presence& other : view.present) {
        if (other.id != own.id && other.world == own.world && other.end > own.end) {
            lines.push_back(fmt::format("{} has come further, to sequence {}, so it may lose less.",
                                        printable(other.address), number(other.sequence)));
        }
    }
    return lines;
}

}  // namespace

const Presence* find_present(const View& view, Id member) {
    const auto found = std::ranges::find(view.present, member, &Presence::id);
    return found != view.present.end() ? &*found : nullptr;
}

bool is_in_sync(const ClusterRecord& record, Id member) {
    return std::ranges::count(record.in_sync, member, &Seat::id) > 0;
}

bool may_found(const View& view, const Presence& own) {
    const auto has_better_claim = [&](const Presence& other) {
        const bool may_have_more = other.address.empty() || other.sequence > own.sequence;
        return other.term > 0 ||
               (other.world != Id{} &&
                (own.world == Id{} || (other.world == own.world && may_have_more)));
    };
    // Rule `found_once`.
    return !view.record && own.term == 0 && count_others(view, own.id, has_better_claim) == 0;
}

Swap found_cluster(const Presence& own, Id world) {
    const Seat seat{own.id, own.address};
    return {.record = {.world = world, .term = 1, .leader = seat, .in_sync = {seat}},
            .takes_lease = true};
}

std::optional<Objection> objection_to(const View& view, const Presence& member,
                                      std::size_t min_copies) {
    const ClusterRecord& record = view.record.value();
    if (member.sequence < record.committed) {
        return Objection{fmt::format(
            "its directory ends at sequence {}, and the cluster has committed {}, as if the "
            "directory had been put back from a copy",
            number(member.sequence), number(record.committed))};
    }
    if (member.doubt == 0) {
        return std::nullopt;
    }
    // Rule `compare_first`.
    std::size_t compared = 1;
    for (const Presence& other : view.present) {
        if (other.id == member.id || !is_in_sync(record, other.id)) {
            continue;
        }
        if (std::ranges::count(other.answers, member.doubt) == 0) {
            return Objection{"another in-sync member has yet to say where its journal ends", false};
        }
        if (other.end > member.end && other.is_fit) {
            return Objection{printable(other.address) + " has come further"};
        }
        compared += other.end <= member.end ? 1 : 0;
    }
    // If the record is old, only `min_copies` of its members may have the last change.
    const auto seats = record.in_sync.size();
    if (compared >= std::max(seats - 1, std::min(seats, min_copies))) {
        return std::nullopt;
    }
    return Objection{
        "it has restarted or been cut off, and too few in-sync members are running to show that it "
        "has every acknowledged change"};
}

std::vector<std::uint64_t> doubts_of_others(const View& view, Id own) {
    std::vector<std::uint64_t> doubts;
    for (const Presence& other : view.present) {
        if (other.id != own && other.doubt != 0 && is_in_sync(view.record.value(), other.id)) {
            doubts.push_back(other.doubt);
        }
    }
    std::ranges::sort(doubts);
    return doubts;
}

Time deference(const View& view, const Presence& own) {
    if (!own.is_fit) {
        return 2 * timing::deference;
    }
    const Presence* successor = find_present(view, view.record.value().successor);
    if (successor != nullptr && is_candidate(view, *successor)) {
        return successor->id == own.id ? Time{} : timing::deference;
    }
    // One that still follows has yet to say where its journal ends.
    const auto goes_first = [&](const Presence& other) {
        return is_candidate(view, other) &&
               (other.activity == Activity::following ||
                (other.activity == Activity::waiting && other.end > own.end));
    };
    return count_others(view, own.id, goes_first) > 0 ? timing::deference : Time{};
}

Swap seek_term(const View& view, const Presence& own, std::size_t min_copies) {
    ClusterRecord record = view.record.value();
    const Id deposed = record.leader.id;
    const Presence* old = find_present(view, deposed);
    const bool has_handed_over = record.successor != Id{};
    const bool stays =
        old != nullptr && old->is_fit && (has_handed_over || old->activity != Activity::leading);
    const auto left = 1 + count_others(view, own.id, [&](const Presence& other) {
                          return other.id != deposed && is_candidate(view, other);
                      });
    // Rule `keep_enough`.
    if (deposed != own.id && !stays && left >= min_copies) {
        std::erase_if(record.in_sync, [&](const Seat& seat) { return seat.id == deposed; });
    }
    // Rule `new_term`.
    ++record.term;
    record.leader = {own.id, own.address};
    record.successor = {};
    std::ranges::replace_if(
        record.in_sync, [&](const Seat& seat) { return seat.id == own.id; }, record.leader);
    // Rule `compare_and_swap`.
    return {view.revision, record, true};
}

bool could_others_serve(const View& view, Id member, std::size_t min_copies, bool must_be_waiting) {
    const auto is_ready = [&](const Presence& other) {
        return other.is_fit && !other.is_busy &&
               (!must_be_waiting || other.activity == Activity::waiting);
    };
    return count_others(view, member, is_ready) >= min_copies &&
           count_others(view, member, [&](const Presence& other) {
               return is_ready(other) && is_candidate(view, other);
           }) > 0;
}

Result<RecoveryPlan> plan_recovery(const View& view, bool is_record_valid, const Presence& own,
                                   std::size_t min_copies) {
    ECSD_TRY(check_recovery_is_needed(view, is_record_valid, own, min_copies));
    auto term = std::max(own.term, view.record ? view.record->term : 0);
    for (const Presence& other : view.present) {
        term = std::max(term, other.term);
    }
    Swap swap = found_cluster(own, own.world);
    swap.revision = view.revision;
    swap.record.term = swap.record.recovery_term = term + (is_record_valid ? 1 : unknown_terms);
    swap.record.may_have_lost_handles = own.activity != Activity::leading;
    return RecoveryPlan{swap, describe_loss(view, is_record_valid, own)};
}

}  // namespace ecsd::cluster
