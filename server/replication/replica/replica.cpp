// The parts of Replica that start it, end it and serve its clients.

#include "replication/replica/replica.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "replication/replica/directory.hpp"

namespace ecsd::replication {

Replica::Replica(journal::Environment environment, const journal::Settings& settings,
                 const Limits& limits, commands::Store& store, std::string leader)
    : environment_(std::move(environment)),
      settings_(settings),
      store_(store),
      source_(store, limits, this),
      hashes_(environment_, store, [this](const Error& difference) { condemn(difference); }),
      caught_up_at_(environment_.steady_clock()) {
    set_leader(std::move(leader));
}

void Replica::set_leader(std::string address) {
    refusal_ = failure(ErrorCode::not_leader,
                       "this server is a replica, and takes no writes; send them to its leader "
                       "at {}",
                       printable(address));
    refusal_.leader = std::move(address);
}

Result<std::unique_ptr<Replica>> Replica::open(journal::Environment environment,
                                               journal::Settings settings, const Limits& limits,
                                               commands::Store& store, std::string_view leaders) {
    const auto is_member = journal::catching_disk_errors(
        [&] { return Result<bool>{environment.disk.size_of(journal::member_name).has_value()}; });
    if (is_member && *is_member) {
        return failure(ErrorCode::invalid_argument,
                       "{} belongs to a member of a cluster, so nothing was changed; give --follow "
                       "a new or empty directory",
                       environment.disk.path({}));
    }
    ECSD_TRY(is_member);
    const auto has_world =
        journal::catching_disk_errors([&] { return prepare_directory(environment.disk); });
    ECSD_TRY(has_world);
    settings.sync = journal::SyncMode::always;
    const auto addresses = split(leaders, ",");
    std::unique_ptr<Replica> replica(
        new Replica(std::move(environment), settings, limits, store, std::string(addresses.at(0))));
    replica->leaders_.assign(addresses.begin(), addresses.end());
    if (*has_world) {
        ECSD_TRY(replica->open_journal());
    }
    replica->is_ready_ = *has_world;
    store.attach({replica.get(), replica.get(), replica.get(), replica.get()});
    return replica;
}

Result<void> Replica::open_journal() {
    auto opened = journal::Journal::open_copy(environment_, settings_, store_);
    ECSD_TRY(opened);
    take_journal(std::move(*opened));
    return {};
}

Result<void> Replica::reload() {
    try {
        ECSD_TRY(open_journal());
        store_.build_indexes();
    } catch (const std::bad_alloc&) {
        return failure(ErrorCode::limit_exceeded, "there is no memory to load the world");
    }
    sample_hashes_.clear();
    awaits_room_ = false;
    return {};
}

void Replica::take_journal(std::unique_ptr<journal::Journal> journal) {
    journal_ = std::move(journal);
    journal_->marks().share();
    if (standing_) {
        journal_->share_commits();
    }
    journal_->on_progress = [this] {
        awaits_room_ = false;
        if (wake_link_) {
            wake_link_();
        }
        events.on_synced();
    };
    source_.attach(journal_.get());
}

Result<void> Replica::close() {
    environment_.scheduler.drain();
    return journal_ ? journal_->close() : Result<void>{};
}

void Replica::stop(const Error& why) {
    if (!std::exchange(has_stopped_, true)) {
        events.on_stop(why);
    }
}

void Replica::condemn(const Error& difference) {
    const auto marked = journal::catching_disk_errors([&] {
        condemn_directory(environment_.disk);
        return Result<void>{};
    });
    stop(failure(ErrorCode::damaged,
                 "this replica's world differs from its leader's: {}. {} Move {} away, and the "
                 "replica seeds itself again",
                 difference.message,
                 marked ? "It will not be served again." : marked.error().message + ".",
                 environment_.disk.path({})));
}

void Replica::report(std::string_view problem) {
    if (problem_ == problem) {
        return;
    }
    problem_ = problem;
    // Each address has a reason of its own, again and again.
    if (std::exchange(has_warned_, !problem.empty()) && has_warned_ && leaders_.size() > 1) {
        return;
    }
    const auto leader = printable(refusal_.leader);
    if (problem.empty()) {
        environment_.log.write(log::Level::info, fmt::format("now following {}", leader));
    } else {
        environment_.log.write(log::Level::warn,
                               fmt::format("not following {}: {}; trying again", leader, problem));
    }
}

Replica::Status Replica::status() const {
    const auto index = journal_ ? journal_->ledger().index : 0;
    const auto lag_records = leader_progress_.index - std::min(leader_progress_.index, index);
    const auto since = environment_.steady_clock() - caught_up_at_;
    const bool is_level = is_connected_ && lag_records == 0 && since < longest_guess;
    return {.is_connected = is_connected_,
            .is_seeding = fetch_.has_value(),
            .leader_sequence = std::max(leader_progress_.position.sequence, store_.sequence()),
            .lag_records = lag_records,
            .lag = is_level ? std::chrono::microseconds{}
                            : std::chrono::ceil<std::chrono::microseconds>(since),
            .problem = fetch_ ? "" : problem_,
            .hash_checks = hashes_.count(),
            .checked_sequence = hashes_.checked()};
}

bool Replica::includes(WorldPosition position) const {
    if (!journal_) {
        return false;
    }
    // The record of the leader's epoch may be far ahead, or be waiting for room on its disk.
    const auto& leaders = leader_progress_.position;
    const bool is_of_last_epoch =
        position.epoch == epoch() ||
        (position.epoch == leaders.epoch && position.sequence <= leaders.sequence);
    return journal_->includes(position) ||
           (is_of_last_epoch && position.sequence <= store_.sequence());
}

bool Replica::may_reach(WorldPosition position) const {
    return !journal_ || position.epoch == epoch() ||
           std::ranges::count(journal_->ledger().epochs, position.epoch,
                              &journal::Ledger::Epoch::id) == 0;
}

std::uint64_t Replica::probe() {
    if (wake_link_) {
        wake_link_();
    }
    return ++last_probe_;
}

// A replica that is behind shows times to live as they were at its moment.
WorldTime Replica::now() const {
    const auto since =
        std::chrono::duration_cast<WorldTime>(environment_.steady_clock() - caught_up_at_);
    const auto guessed = leader_time_ == WorldTime{}
                             ? WorldTime{}
                             : leader_time_ + std::min<WorldTime>(since, longest_guess);
    return std::max(guessed, journal_ ? journal_->ledger().world_time : WorldTime{});
}

commands::Ticket Replica::expose() {
    return journal_ ? journal_->expose() : commands::Ticket{};
}

commands::Ticket Replica::readable() const {
    return journal_ ? journal_->readable() : commands::Ticket{};
}

void Replica::flush() {
    if (journal_) {
        journal_->flush();
    }
}

void Replica::upkeep() {
    if (journal_) {
        journal_->upkeep();
        journal_->on_progress();
    }
}

Features Replica::features() const {
    return journal_ ? journal_->admin().features() : Features{};
}

void Replica::run(const wire::Command& command, const records::Origin& origin,
                  const access::Rights& rights, const Answer& answer) {
    invariant(journal_ != nullptr, "a replica admits no client before it has a world");
    journal_->admin().run(command, origin, rights, answer);
}

void Replica::disconnected(std::uint64_t connection) noexcept {
    if (journal_) {
        journal_->admin().disconnected(connection);
    }
}

std::optional<commands::HistoryStats> Replica::stats() {
    return journal_ ? journal_->admin().stats() : std::nullopt;
}

}  // namespace ecsd::replication
