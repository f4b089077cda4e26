// The parts of Replica that take in the leader's stream.

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "replication/replica/directory.hpp"
#include "replication/replica/replica.hpp"

namespace ecsd::replication {
namespace {

/// A moment has a sample for each interval that components have, and so seldom more than a few.
constexpr std::size_t max_remembered_samples = 64;

Error out_of_order(const Record& record) {
    return failure(ErrorCode::malformed, "a record of kind {} is out of order in the stream",
                   static_cast<std::uint32_t>(record.kind));
}

}  // namespace

Follow Replica::where_it_ends() const {
    const auto standing = standing_.value_or(Standing{});
    if (!journal_) {
        return {.standing = standing};
    }
    const journal::Ledger& ledger = journal_->ledger();
    return {.has_world = true,
            .end = {ledger.index, ledger.sequence},
            .epoch = epoch(),
            .time = ledger.time,
            .standing = standing,
            .epochs = standing_ ? ledger.epochs : decltype(ledger.epochs){}};
}

Confirm Replica::confirmation() {
    Confirm confirm{journal_ ? journal_->synced() : Place{}, last_probe_};
    MarkFetch& marks = marks_.value();
    if (journal_ && !fetch_) {
        marks.go_on(*journal_);
    }
    confirm.has_kept_marks = marks.is_done();
    confirm.wish = marks.wish();
    if (!standing_) {
        return confirm;
    }
    // Rule `follower_syncs` of tests/failover_model. The samples before that record are synced too.
    const auto synced = journal_ ? static_cast<std::uint64_t>(journal_->released()) : 0;
    // A round that came with records goes back with their acknowledgement.
    if (std::exchange(confirmed_index_, synced) != synced || !journal_ ||
        synced == journal_->ledger().index) {
        confirmed_round_ = heard_round_;
    }
    confirm.synced.index = synced;
    confirm.round = confirmed_round_;
    confirm.beats = beats_;
    confirm.is_full = journal_ && journal_->refuses_writes();
    return confirm;
}

Result<bool> Replica::take(const Record& record) {
    const auto as = [&]<class Message>(const Message& /*kind*/, auto use) -> Result<bool> {
        const auto message = read_message<Message>(record);
        ECSD_TRY(message);
        use(*message);
        return true;
    };
    switch (record.kind) {
        case RecordKind::progress:
            return as(Progress{}, [&](const Progress& progress) { note(progress); });
        case RecordKind::hash:
            return as(Hash{}, [&](const Hash& hash) { hashes_.take(hash); });
        case RecordKind::check:
            return as(Check{}, [&](const Check& check) {
                if (journal_ && check.index == journal_->ledger().index) {
                    hashes_.begin(check.index);
                }
            });
        case RecordKind::seed: {
            const auto seed = read_message<Seed>(record);
            ECSD_TRY(seed);
            ECSD_TRY(begin_seed(*seed));
            return true;
        }
        case RecordKind::cut: {
            const auto cut = read_message<Cut>(record);
            ECSD_TRY(cut);
            if (!standing_ || !journal_ || cut->place.index >= journal_->ledger().index) {
                return out_of_order(record);
            }
            ECSD_TRY(events.on_cut(cut->place));
            return failure(ErrorCode::behind, "its journal had to be cut first");
        }
        case RecordKind::kept_marks:
            return as(KeptMarks{}, [&](const KeptMarks& kept) { marks_.value().take(kept); });
        case RecordKind::kept_piece:
            return as(KeptPiece{}, [&](const KeptPiece& piece) {
                if (journal_) {
                    marks_.value().take(piece, journal_->marks());
                }
            });
        case RecordKind::seed_piece:
            if (!fetch_) {
                return out_of_order(record);
            }
            ECSD_TRY(fetch_->add(record.payload));
            return true;
        default:
            return copy(record);
    }
}

Result<void> Replica::check_order(const Record& record) const {
    if (!journal_ || fetch_) {
        return out_of_order(record);
    }
    const journal::Ledger& ledger = journal_->ledger();
    const bool follows = record.kind == RecordKind::sample
                             ? record.sequence == ledger.sequence
                             : journal::is_of_journal(record.kind) &&
                                   Place::before(record) == Place{ledger.index, ledger.sequence};
    return follows ? Result<void>{} : out_of_order(record);
}

Result<bool> Replica::copy(const Record& record) {
    ECSD_TRY(check_order(record));
    const bool is_sample = record.kind == RecordKind::sample;
    const auto hash = is_sample ? std::hash<std::string_view>{}(as_text(record.payload)) : 0;
    // A new link sends this moment's samples again. They may overwrite one another, so none is
    // passed over once another has been applied.
    if (is_sample && repeated_samples_ < sample_hashes_.size() &&
        sample_hashes_[repeated_samples_] == hash) {
        ++repeated_samples_;
        return true;
    }
    if (awaits_room_ || !journal_->can_copy(record.kind)) {
        if (journal_->sampler().is_failing()) {
            report("a sample cannot be written");
        }
        return false;
    }
    if (const auto copied = journal_->copy(record); !copied) {
        if (copied.error().code == ErrorCode::damaged) {
            condemn(failure(ErrorCode::damaged, "what follows sequence {} cannot be applied ({})",
                            number(store_.sequence()), copied.error().message));
            return copied.error();
        }
        awaits_room_ = true;
        // The snapshot may be what makes room, and word of its commit comes behind this record. A
        // new link starts with that word.
        if (journal_->awaits_commit()) {
            return copied.error();
        }
        report(copied.error().code == ErrorCode::disk_full
                   ? fmt::format("the disk of {} is full", environment_.disk.path({}))
                   : copied.error().message);
        return false;
    }
    report({});
    marks_.value().copied(record);
    if (record.kind == RecordKind::change) {
        sample_hashes_.clear();
    } else if (is_sample && sample_hashes_.size() < max_remembered_samples) {
        sample_hashes_.push_back(hash);
    } else if (record.kind == RecordKind::epoch) {
        // Except in a cluster, the leader's time has gone back to that of its last record.
        leader_time_ = standing_ ? leader_time_ : WorldTime{};
        sample_hashes_.clear();
        events.on_new_epoch(false);
    }
    repeated_samples_ =
        is_sample ? sample_hashes_.size() : std::min(repeated_samples_, sample_hashes_.size());
    return true;
}

void Replica::note(const Progress& progress) {
    leader_progress_ = progress;
    answered_probe_ = std::max(answered_probe_, std::min(progress.probe, last_probe_));
    source_.progressed();
    first_goal_ = first_goal_.value_or(progress.index);
    is_connected_ = true;
    heard_round_ = progress.round;
    if (!journal_ || fetch_) {
        return;
    }
    const auto index = journal_->ledger().index;
    // A member that takes over goes on from this time, so it takes it even while it is behind.
    if (index >= progress.index || standing_) {
        leader_time_ = progress.time;
        caught_up_at_ = environment_.steady_clock();
    }
    if (index >= progress.index) {
        report({});
    }
    if (standing_) {
        journal_->commit({std::min(progress.committed.index, index),
                          std::min(progress.committed.sequence, store_.sequence())});
    }
    if (index >= *first_goal_ && !std::exchange(is_ready_, true)) {
        events.on_ready();
    }
}

Result<void> Replica::begin_seed(const Seed& seed) {
    const bool fits = journal_ ? seed.world == world() && seed.bytes > 0 &&
                                     seed.lineage == journal_->manifest().lineage &&
                                     seed.index > journal_->ledger().index
                               : seed.bytes > 0 || seed.index == 0;
    if (fetch_ || !fits) {
        return failure(ErrorCode::malformed, "the leader's seed does not go on from this replica");
    }
    if (std::exchange(logged_seed_, seed.index) != seed.index && seed.bytes > 0) {
        environment_.log.write(
            journal_ ? log::Level::warn : log::Level::info,
            fmt::format("{}fetching a seed of {} from {}",
                        journal_ ? "the leader no longer has the next records; " : "",
                        byte_size(seed.bytes), printable(leader())));
    }
    marks_.value().cancel();
    fetch_.emplace(environment_, seed, wake_link_);
    return {};
}

Result<bool> Replica::settle_seed() {
    if (!fetch_ || fetch_->is_busy()) {
        return !fetch_;
    }
    const auto is_whole = fetch_->is_whole();
    ECSD_TRY(is_whole);
    if (!*is_whole) {
        return true;
    }
    const Seed seed = fetch_->seed();
    ECSD_TRY(commit_seed(seed));
    fetch_.reset();
    if (const auto swapped = journal::catching_disk_errors([&] { return swap_in(seed); });
        !swapped) {
        stop(swapped.error());
        return swapped.error();
    }
    return true;
}

// After an error the replica goes on with what it had, if anything.
Result<void> Replica::commit_seed(const Seed& seed) {
    try {
        if (const auto name = seed_name(seed.index); seed.bytes > 0) {
            environment_.disk.rename(journal::unfinished_name(name), name);
        }
        if (!journal_) {
            claim_directory(environment_.disk, seed);
        }
        return {};
    } catch (const journal::SyncError& error) {
        stop(error.error());
        return error.error();
    } catch (const journal::DiskError& error) {
        return error.error();
    }
}

Result<void> Replica::swap_in(const Seed& seed) {
    source_.attach(nullptr);
    if (journal_) {
        journal_->abandon();
        journal_ = nullptr;
    }
    if (seed.bytes > 0) {
        install_seed(environment_.disk, seed.index);
    }
    ECSD_TRY(reload());
    report({});
    environment_.log.announce(log::Level::info,
                              fmt::format("seeded world {} at sequence {}", to_string(world()),
                                          number(store_.sequence())));
    events.on_new_epoch(true);
    return {};
}

void Replica::link_ended(const Error& why) {
    repeated_samples_ = 0;
    if (fetch_) {
        fetch_->discard();
    }
    marks_.value().cancel();
    if (why.code == ErrorCode::superseded) {
        events.on_superseded();
    }
    const auto is = [&](auto... codes) { return ((why.code == codes) || ...); };
    const auto leader = printable(refusal_.leader);
    if (is(ErrorCode::wrong_world)) {
        stop(failure(why.code,
                     "{} holds world {}, and {} serves another, so nothing was changed; follow "
                     "that world's leader, or use a new directory",
                     environment_.disk.path({}), to_string(world()), leader));
    } else if (is(ErrorCode::history_lost)) {
        stop(failure(why.code,
                     "{0} has lost records that this replica has, as if it had been put back from "
                     "a copy ({1}). {2} may be their only copy, and has not been changed. Keep it, "
                     "and use a new directory to follow {0} as it is now",
                     leader, why.message, environment_.disk.path({})));
    } else if (!journal_ &&
               is(ErrorCode::access_denied, ErrorCode::read_only, ErrorCode::unsupported_feature,
                  ErrorCode::unsupported_version, ErrorCode::invalid_argument)) {
        // With nothing to serve, it would only hide the mistake.
        stop(failure(why.code, "cannot follow {}: {}", leader, why.message));
    } else if (!has_stopped_) {
        report(why.message);
        turn_to_next_leader(why);
    }
}

// Its token goes only to addresses that it was given.
void Replica::turn_to_next_leader(const Error& why) {
    if (why.leader != leader() && std::ranges::count(leaders_, why.leader) > 0) {
        set_leader(why.leader);
    } else if (leaders_.size() > 1) {
        const auto next = std::ranges::find(leaders_, leader()) + 1;
        set_leader(next != leaders_.end() ? *next : leaders_.front());
    }
}

}  // namespace ecsd::replication
