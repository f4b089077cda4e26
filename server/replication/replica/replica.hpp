#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "commands/history.hpp"
#include "commands/store.hpp"
#include "journal/journal.hpp"
#include "replication/leader/source.hpp"
#include "replication/limits.hpp"
#include "replication/messages.hpp"
#include "replication/replica/hash_check.hpp"
#include "replication/replica/mark_fetch.hpp"
#include "replication/replica/seed_fetch.hpp"

namespace ecsd::replication {

class Link;

/// The history of a world that follows another server's. A `Link` gives it the leader's stream.
///
/// It stands between the store and a journal, which a new seed replaces. No reply waits for its
/// disk, since the leader's has all that it shows.
///
/// Work that it has given the scheduler refers to it, as a journal's does.
class Replica final : public commands::WorldClock,
                      public commands::CommitLog,
                      public commands::Durability,
                      public commands::HistoryAdmin,
                      public Upstream {
public:
    /// The leader speaks once a second. If it does not, its time is taken to stand still.
    static constexpr std::chrono::seconds longest_guess{2};

    struct Events {
        /// `world` or `epoch` has changed, and no change of the new epoch has been applied yet.
        std::function<void(bool is_seeded)> on_new_epoch = [](bool /*is_seeded*/) {};
        /// See `is_ready`.
        std::function<void()> on_ready = [] {};
        /// It follows no more, and must serve no more.
        std::function<void(const Error&)> on_stop = [](const Error& /*why*/) {};

        // The rest are for a member of a cluster.
        /// Its link has been closed, and the next is to go to `leader`, unless that is empty.
        std::function<void()> on_new_leader = [] {};
        /// The leader lacks its records after this place.
        std::function<Result<void>(Place)> on_cut;
        /// The leader has taken another link for this member's.
        std::function<void()> on_superseded = [] {};
        std::function<void()> on_synced = [] {};
    };

    /// The fields of `wire::ReplicationStats`.
    struct Status {
        bool is_connected = false;
        bool is_seeding = false;
        Sequence leader_sequence{};
        std::uint64_t lag_records = 0;
        std::chrono::microseconds lag{};
        std::string problem;
        std::uint64_t hash_checks = 0;
        Sequence checked_sequence{};
    };

    /// Recovers what the directory has into `store`, and attaches itself. `leaders` is one
    /// address, or several with commas, which it tries in turn.
    static Result<std::unique_ptr<Replica>> open(journal::Environment environment,
                                                 journal::Settings settings, const Limits& limits,
                                                 commands::Store& store, std::string_view leaders);

    /// For a member: makes a directory ready to be opened, and gives its world's id or zero.
    static Result<Id> prepare(journal::Disk& disk);
    /// Recovers such a directory, even one that was a leader's. It does not attach itself.
    static Result<std::unique_ptr<Replica>> open_member(journal::Environment environment,
                                                        journal::Settings settings,
                                                        const Limits& limits,
                                                        commands::Store& store);

    Replica(const Replica&) = delete;
    Replica& operator=(const Replica&) = delete;

    /// There must be no link.
    Result<void> close();

    /// It had a world when it started, or has since been seeded and caught up.
    bool is_ready() const noexcept { return is_ready_; }
    bool has_stopped() const noexcept { return has_stopped_; }
    /// Both are zero until it has a world.
    Id world() const { return journal_ ? journal_->manifest().world : Id{}; }
    std::uint64_t epoch() const { return journal_ ? journal_->position().epoch : 0; }
    /// For its own replicas.
    Source& source() noexcept { return source_; }
    Status status() const;

    /// Whether a position that it does not include may yet come, unless `has_all_as_of` says no.
    bool may_reach(WorldPosition position) const;
    std::uint64_t probe() override;
    bool has_all_as_of(std::uint64_t probe) const override { return answered_probe_ >= probe; }

    /// Whether it may be quick to give up an address, since another may be the leader's.
    bool has_choice() const noexcept { return standing_ || leaders_.size() > 1; }

    // These are for a member.
    /// Null until it has a world.
    journal::Journal* journal() const noexcept { return journal_.get(); }
    /// Makes an empty world with this id, in a directory that has none.
    Result<void> found(Id world);
    /// Unless nothing changes, it closes its link. With no address it follows nobody.
    void aim_at(const std::string& leader, const Standing& standing);
    bool is_connected() const noexcept { return is_connected_; }
    /// Whether the leader has sent anything since the last call.
    bool take_sign_of_leader() noexcept;
    /// See `Link::excuse`.
    void excuse_leader() noexcept;
    /// Has the link show that this server is alive.
    void beat();
    /// Cuts the journal back to this place, keeps the rest in a file, and loads the world again.
    Result<void> cut(Place place);

    /// The one that it follows, or tries next.
    const std::string& leader() const noexcept { return refusal_.leader; }

    Events events;

    WorldTime now() const override;

    bool includes(WorldPosition position) const override;
    const Error* refusal() const override { return &refusal_; }
    bool is_replica() const override { return true; }

    commands::Ticket expose() override;
    commands::Ticket readable() const override;
    void flush() override;
    void upkeep() override;

    Features features() const override;
    void run(const wire::Command& command, const records::Origin& origin,
             const access::Rights& rights, const Answer& answer) override;
    void disconnected(std::uint64_t connection) noexcept override;
    std::optional<commands::HistoryStats> stats() override;

private:
    friend class Link;

    using Instant = std::chrono::steady_clock::time_point;

    Replica(journal::Environment environment, const journal::Settings& settings,
            const Limits& limits, commands::Store& store, std::string leader);

    // replica.cpp
    Result<void> open_journal();
    void take_journal(std::unique_ptr<journal::Journal> journal);
    Result<void> reload();
    void stop(const Error& why);
    void condemn(const Error& difference);
    /// Why it is not following, or nothing once it is. Only a change is logged.
    void report(std::string_view problem);
    void set_leader(std::string address);

    // replica_following.cpp
    Follow where_it_ends() const;
    Confirm confirmation();
    /// False if the record must wait, and the link is to be woken. An error ends the link.
    Result<bool> take(const Record& record);
    /// Goes on with a seed. False while that keeps every record waiting.
    Result<bool> settle_seed();
    void link_ended(const Error& why);
    void turn_to_next_leader(const Error& why);

    Result<bool> copy(const Record& record);
    Result<void> check_order(const Record& record) const;
    void note(const Progress& progress);
    Result<void> begin_seed(const Seed& seed);
    Result<void> commit_seed(const Seed& seed);
    Result<void> swap_in(const Seed& seed);

    journal::Environment environment_;
    journal::Settings settings_;
    commands::Store& store_;
    std::vector<std::string> leaders_;
    /// Of every write. It holds the leader's address.
    Error refusal_;
    /// Set for a member.
    std::optional<Standing> standing_;
    /// Null until it has a world.
    std::unique_ptr<journal::Journal> journal_;
    Source source_;
    HashCheck hashes_;
    std::optional<SeedFetch> fetch_;
    /// Set while there is a link.
    std::optional<MarkFetch> marks_;
    bool is_ready_ = false;
    bool has_stopped_ = false;

    /// Both are set while there is a link.
    Link* link_ = nullptr;
    std::function<void()> wake_link_;
    bool has_heard_ = false;
    bool is_connected_ = false;
    /// The disk has had no room, and nothing has happened since that could make some.
    bool awaits_room_ = false;
    std::string problem_ = "it has yet to connect";
    bool has_warned_ = false;
    /// Of the last seed that the log has told of.
    std::optional<std::uint64_t> logged_seed_;
    /// Of the samples of the last change. The leader sends those again whenever it is unsure.
    std::vector<std::size_t> sample_hashes_;
    /// How many of those the current link has sent.
    std::size_t repeated_samples_ = 0;

    Progress leader_progress_;
    /// The leader's time when it last had nothing more to send, and when that was heard.
    WorldTime leader_time_{};
    Instant caught_up_at_;
    /// A new replica is ready once it has this record.
    std::optional<std::uint64_t> first_goal_;
    std::uint64_t last_probe_ = 0;
    std::uint64_t answered_probe_ = 0;
    /// The leader's last round, and the last that is to be sent back, with what was then synced.
    std::uint64_t heard_round_ = 0;
    std::uint64_t confirmed_round_ = 0;
    std::uint64_t confirmed_index_ = 0;
    std::uint64_t beats_ = 0;
};

}  // namespace ecsd::replication
