#include "replication/leader/sender.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "journal/files/ledger.hpp"
#include "replication/leader/shared_end.hpp"

namespace ecsd::replication {

void Sender::fail(Error error) {
    failure_ = std::move(error);
    round_ = nullptr;
    marks_.reset();
    gathered_ = {};
    source_.remove(*this);
    wake();
}

void Sender::upkeep() {
    if (++silent_seconds_ > Limits::silent_seconds || ++stalled_seconds_ > Limits::silent_seconds) {
        fail(failure(ErrorCode::timed_out, "the replica has {} nothing for {} seconds",
                     silent_seconds_ > Limits::silent_seconds ? "said" : "taken",
                     Limits::silent_seconds));
        return;
    }
    owes_progress_ = true;
    if (marks_) {
        marks_->upkeep();
    }
    wake();
}

Sender::Status Sender::status() const {
    const auto last = failure_ ? 0 : source_.end().index;
    return {!place_, confirmed_.synced.sequence, last - std::min(last, confirmed_.synced.index)};
}

Result<void> Sender::take(const wire::Replication& piece) {
    if (failure_) {
        return *failure_;
    }
    silent_seconds_ = 0;
    for (input_.add(piece);; input_.pop()) {
        const auto record = input_.peek();
        ECSD_TRY(record);
        if (*record == nullptr) {
            return {};
        }
        ECSD_TRY(take(**record));
    }
}

Result<void> Sender::take(const Record& record) {
    if (is_following_ || is_cutting_) {
        const auto confirm = read_message<Confirm>(record);
        ECSD_TRY(confirm);
        return is_cutting_ ? Result<void>{} : take_confirm(*confirm);
    }
    const auto follow = read_message<Follow>(record);
    ECSD_TRY(follow);
    if (follow->format_version < journal::format_version) {
        return failure(ErrorCode::unsupported_version,
                       "the leader writes format {}, and the replica reads up to format {}; "
                       "upgrade the replica",
                       journal::format_version, follow->format_version);
    }
    if (is_member_) {
        return admit_member(*follow);
    }
    if (follow->has_world) {
        ECSD_TRY(check_prefix(*follow));
        place_ = follow->end;
        unchecked_time_ = follow->time;
    }
    marks_.emplace(*source_.journal_, wake_, false);
    is_following_ = true;
    wake();
    return {};
}

Result<void> Sender::take_confirm(const Confirm& confirm) {
    if (const auto last = std::exchange(confirmed_, confirm);
        last.probe != confirm.probe || last.wish != confirm.wish) {
        wake();
    }
    if (!is_member_) {
        return {};
    }
    if (confirm.round > sent_round_ || confirm.synced.index > source_.end().index) {
        return failure(ErrorCode::malformed, "the member confirms what it has not been sent");
    }
    Confirm believed = confirm;
    believed.synced = unchecked_time_ ? Place{} : confirm.synced;
    source_.followers_->confirmed(member_, believed);
    return {};
}

Result<void> Sender::admit_member(const Follow& follow) {
    ECSD_TRY(source_.followers_->check(follow));
    wake();
    if (follow.has_world) {
        const auto shared = find_shared_end({source_.journal_->ledger().epochs, source_.end()},
                                            {follow.epochs, follow.end});
        // Rule `cut_tail` of tests/failover_model.
        is_cutting_ = shared.place.index < follow.end.index;
        if (is_cutting_) {
            write_message(gathered_, Cut{shared.place});
            return {};
        }
        if (!shared.is_proven) {
            ECSD_TRY(check_prefix(follow));
            unchecked_time_ = follow.time;
        }
        place_ = follow.end;
        // It may be unable to take a record until it knows what is committed.
        write_message(gathered_, progress());
    }
    member_ = follow.standing.member;
    marks_.emplace(*source_.journal_, wake_, true);
    is_following_ = true;
    source_.followers_->joined(member_, *this);
    return {};
}

Result<void> Sender::check_prefix(const Follow& follow) const {
    const journal::Ledger& ledger = source_.journal_->ledger();
    const WorldPosition position{follow.epoch, follow.end.sequence};
    const bool is_ahead = follow.end.index > readable_index();
    if (is_ahead && source_.journal_->is_copy()) {
        return failure(ErrorCode::behind,
                       "this server is a replica too, and has not reached sequence {}",
                       number(position.sequence));
    }
    // A seed may be older than every epoch that the ledger has, as that of a restored backup is.
    const auto& epochs = ledger.epochs;
    const bool is_before_epochs =
        std::ranges::count(epochs, position.epoch, &journal::Ledger::Epoch::id) == 0 &&
        position.sequence <= (epochs.empty() ? ledger.sequence : epochs.front().start);
    if (is_ahead || !(is_before_epochs || ledger.includes(position))) {
        return failure(ErrorCode::history_lost,
                       "the replica is at {}, which is not in the history of a leader at {}",
                       to_string(position), to_string(ledger.position()));
    }
    return {};
}

Result<std::span<const std::byte>> Sender::next() {
    if (failure_) {
        return *failure_;
    }
    stalled_seconds_ = 0;
    if (is_following_ && taken_ == gathered_.size()) {
        gathered_.clear();
        taken_ = 0;
        gather();
    }
    const auto rest = gathered_.bytes().subspan(taken_);
    const auto piece = rest.first(std::min(rest.size(), Limits::frame_bytes));
    taken_ += piece.size();
    return piece;
}

void Sender::gather() {
    if (next_entry_ && source_.backlog_->has_dropped(*next_entry_)) {
        next_entry_.reset();
        sample_bytes_.reset();
    }
    if (!round_) {
        gather_check();
    }
    if (!next_entry_) {
        gather_from_disk();
    }
    if (next_entry_) {
        gather_from_backlog();
    }
    if (marks_) {
        marks_->gather(confirmed_.wish, gathered_);
    }
    const bool is_answered = answer_probe();
    const auto round = is_member_ ? source_.followers_->round() : 0;
    const bool has_new_round = std::exchange(sent_round_, round) != round;
    if (std::exchange(owes_progress_, false) || is_answered || has_new_round ||
        gathered_.size() > 0) {
        write_message(gathered_, progress());
    }
}

Progress Sender::progress() const {
    const journal::Journal& journal = *source_.journal_;
    Progress progress{source_.safe_index(), journal.position(), source_.store_.clock().now(),
                      answered_probe_};
    if (is_member_) {
        progress.index = source_.end().index;
        progress.committed = unchecked_time_ ? Place{} : journal.commit_point();
        progress.round = sent_round_;
    } else {
        auto& sequence = progress.position.sequence;
        sequence = std::min(sequence, journal.commit_point().sequence);
    }
    return progress;
}

bool Sender::has_samples() const {
    return sample_bytes_ == source_.journal_->sampler().taken_bytes();
}

void Sender::gather_from_disk() {
    if (round_ && round_->is_reading) {
        return;
    }
    if (round_) {
        auto batch = std::move(round_->batch.value());
        gathered_ = std::move(batch.bytes);
        place_ = batch.place;
        unchecked_time_.reset();
        sample_bytes_ = batch.last_samples ? round_->sample_bytes : std::nullopt;
        if (batch.last_samples && has_samples()) {
            gathered_.raw(batch.last_samples->bytes());
        }
        gather_check();
        if (!batch.is_last) {
            read_on();
            return;
        }
        round_ = nullptr;
        owes_progress_ = true;
    }
    const bool is_checked = place_ && !unchecked_time_;
    next_entry_ = is_checked ? source_.backlog_->find(*place_, has_samples()) : std::nullopt;
    if (next_entry_) {
        source_.checked_.reset();
    } else if (!is_checked || place_->index < readable_index() ||
               (!has_samples() && source_.journal_->sampler().is_idle())) {
        begin_round();
    }
}

void Sender::begin_round() {
    const journal::Journal& journal = *source_.journal_;
    const auto& manifest = journal.manifest();
    const auto last = check_ && !is_check_sent_ ? check_->index : UINT64_MAX;
    round_ = std::make_shared<Round>(
        journal.environment().disk,
        CatchUp::Plan{.start = place_,
                      .start_time = unchecked_time_,
                      .target = {std::min(readable_index(), last), journal.synced().sequence},
                      .identity = {manifest.lineage, manifest.world, manifest.created},
                      .limits = source_.limits_});
    if (journal.sampler().is_idle()) {
        round_->sample_bytes = journal.sampler().taken_bytes();
    }
    read_on();
}

void Sender::read_on() {
    source_.journal_->environment().scheduler.post(
        journal::Scheduler::Lane::replicas,
        [round = round_]() -> Result<void> {
            auto batch = round->reader.next();
            ECSD_TRY(batch);
            round->batch = std::move(*batch);
            return {};
        },
        [this, alive = std::weak_ptr(alive_)](const Result<void>& read) {
            if (alive.expired() || failure_) {
                return;
            }
            round_->is_reading = false;
            read ? wake() : fail(read.error());
        });
    round_->is_reading = true;
}

void Sender::gather_from_backlog() {
    Backlog& backlog = *source_.backlog_;
    for (; gathered_.size() < source_.limits_.batch_bytes; ++*next_entry_) {
        const auto* entry = backlog.at(*next_entry_);
        if (entry == nullptr || !(is_member_ || source_.is_safe(*entry))) {
            break;
        }
        if (entry->place.index > place_->index) {
            place_ = entry->place;
        } else if (journal::is_of_journal(entry->kind) ||
                   entry->place.sequence < place_->sequence) {
            continue;
        }
        gathered_.raw(entry->bytes.bytes());
        gather_check();
    }
    source_.drop_what_all_have();
}

void Sender::begin_check(std::uint64_t index) {
    if (is_free_to_check()) {
        check_ = {index, {}};
        is_check_sent_ = false;
        wake();
    }
}

void Sender::take_hash(std::uint64_t index, const std::optional<std::string>& hash) {
    if (check_ && check_->index == index && check_->hash.empty()) {
        check_ = hash ? std::optional{Hash{index, *hash}} : std::nullopt;
        wake();
    }
}

void Sender::gather_check() {
    if (!check_ || !place_ || place_->index < check_->index) {
        return;
    }
    if (!is_check_sent_ && place_->index > check_->index) {
        check_.reset();  // A seed has taken it past that record.
        return;
    }
    if (!std::exchange(is_check_sent_, true)) {
        write_message(gathered_, Check{check_->index});
    }
    if (!check_->hash.empty()) {
        write_message(gathered_, *check_);
        check_.reset();
    }
}

bool Sender::answer_probe() {
    if (!probe_ && confirmed_.probe > answered_probe_) {
        probe_ = {confirmed_.probe, source_.upstream().probe()};
    }
    if (probe_ && !probe_->index && source_.upstream().has_all_as_of(probe_->upstream)) {
        probe_->index = source_.end().index;
    }
    if (!probe_ || !probe_->index || !place_ || unchecked_time_ || place_->index < *probe_->index) {
        return false;
    }
    answered_probe_ = std::exchange(probe_, std::nullopt)->number;
    return true;
}

}  // namespace ecsd::replication
