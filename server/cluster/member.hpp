#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "cluster/identity.hpp"
#include "cluster/leadership.hpp"
#include "cluster/rounds.hpp"
#include "cluster/settings.hpp"
#include "cluster/status.hpp"
#include "commands/history.hpp"
#include "commands/store.hpp"
#include "journal/journal.hpp"
#include "replication/limits.hpp"
#include "replication/replica/replica.hpp"

namespace ecsd::cluster {

/// One member of a cluster: a replica that etcd tells whom to follow, and that may come to lead.
/// It has no socket, thread or clock of its own. Its comments name the rules of
/// tests/failover_model.
///
/// It stands between the store and the replica's journal. Work that it has given the scheduler or
/// the coordinator refers to it, so neither may deliver anything after it has gone.
class Member final : public commands::WorldClock,
                     public commands::CommitLog,
                     public commands::Durability,
                     public commands::HistoryAdmin {
public:
    struct Events {
        /// `world` or `epoch` may have changed.
        std::function<void()> on_new_epoch = [] {};
        /// Its clients are to be told to go, after the replies that they are owed.
        std::function<void(const Error&)> on_drain = [](const Error& /*why*/) {};
        /// The same, but what is still held for them must be thrown away, and never sent.
        std::function<void(const Error&)> on_dismiss = [](const Error& /*why*/) {};
        /// It takes no more part, and the process must end.
        std::function<void(const Error&)> on_stop = [](const Error& /*why*/) {};
    };

    /// Recovers what the directory has into `store`, and attaches itself.
    static Result<std::unique_ptr<Member>> open(journal::Environment environment,
                                                const journal::Settings& journal_settings,
                                                const replication::Limits& limits,
                                                Settings settings, commands::Store& store,
                                                Coordinator& coordinator);

    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;

    /// The others can now reach it at this address. From here on, call `tick` every `timing::tick`.
    void start(std::string address);
    void tick();
    /// Hands over if it leads, and then calls `done`: at once, or from a tick a few seconds later.
    void leave(std::function<void()> done);
    /// There must be no link and no session. It raises no more events.
    Result<void> close();

    /// It leads, and admits clients.
    bool is_serving() const noexcept { return is_serving_; }
    /// What a client is told while it does not.
    Error redirection() const;
    /// Gives a round that ends after now. Once that is confirmed, the member still led at this
    /// time.
    std::uint64_t probe() { return rounds_.open(); }
    bool is_confirmed(std::uint64_t round) const noexcept { return rounds_.confirmed() >= round; }
    /// It lacks copies for a write that it has journaled, so any answer would wait for them.
    bool is_blocked() const noexcept { return refusal_ && rounds_.awaits_records(); }
    Sequence committed_sequence() const;
    /// Its directory or the record may have been put back, and no leader has since shown that it
    /// lacks nothing.
    bool is_in_doubt() const { return !replica_->has_all_as_of(doubt_probe_); }

    Id world() const { return replica_->world(); }
    std::uint64_t epoch() const { return replica_->epoch(); }
    /// For a `Link` to the address that its `leader` gives, and for its `source`.
    replication::Replica& replica() noexcept { return *replica_; }
    Activity activity() const noexcept;
    Status status() const;

    Events events;

    commands::WorldTime now() const override;

    // While there is no `refusal`, it has a journal and leads.
    const Error* refusal() const override { return refusal_ ? &*refusal_ : nullptr; }
    bool includes(WorldPosition position) const override;
    void begin_change(bool only_takes_away) override { journal().begin_change(only_takes_away); }
    void committed() noexcept override;
    void place(std::span<Entity> planned) override;
    bool keeps_records() const override { return true; }
    records::Unsampled* unsampled() override;
    Result<void> append(Sequence sequence, std::optional<commands::WorldTime> time,
                        std::span<const std::byte> record) override;
    void charge(std::string_view client, const records::Shares& shares) noexcept override {
        journal().charge(client, shares);
    }

    // A ticket for a reply is a round's number, and one for a reader is a record's index.
    commands::Ticket awaited() const override;
    commands::Ticket released() const override { return commands::Ticket{rounds_.released()}; }
    bool is_holding() const override;
    commands::Ticket expose() override;
    commands::Ticket readable() const override;
    bool is_congested() const override;
    void flush() override;
    std::optional<commands::WorldTime> next_flush() const override;
    void upkeep() override { replica_->upkeep(); }

    Features features() const override;
    void run(const wire::Command& command, const records::Origin& origin,
             const access::Rights& rights, const Answer& answer) override;
    void disconnected(std::uint64_t connection) noexcept override {
        replica_->disconnected(connection);
    }
    std::optional<commands::HistoryStats> stats() override { return replica_->stats(); }

private:
    struct Handover {
        /// It tells etcd who is to follow it, answers what it has run, and waits for that member.
        enum class Stage : std::uint8_t { naming, draining, waiting };

        /// Zero if it has none.
        Seat successor;
        /// It stops leading even if a stage fails.
        bool is_forced = false;
        Answer answer{};
        Stage stage = Stage::naming;
        Time deadline{};
        std::uint64_t last_round = 0;
        std::uint64_t last_index = 0;
    };

    struct Recovery {
        bool is_confirmed = false;
        Answer answer;
        /// Set once its swap is under way.
        std::optional<Output> output{};
    };

    Member(journal::Environment environment, Settings settings, Coordinator& coordinator);

    // member.cpp
    Result<void> load_identity(Id world);
    Result<void> keep(Identity identity);
    void stop(const Error& why);
    void say(log::Level level, std::string_view text) const;
    void go_on_leaving();
    void watch_disk();
    bool is_disk_stuck() const;
    bool is_fit() const;
    Presence presence() const;
    Presence presence_with_end() const;
    journal::Journal& journal() const noexcept { return *replica_->journal(); }
    bool has_world() const noexcept { return replica_->journal() != nullptr; }

    // member_etcd.cpp
    /// Null if etcd has shown none, or one that is older than what the member knows.
    const ClusterRecord* record() const noexcept;
    bool is_view_fresh() const noexcept;
    bool is_call_due() const;
    void call_etcd();
    void take_failure(const Error& error);
    void take_view(View view, std::uint64_t round);
    bool is_blind() const;
    void end_blindness();
    Result<void> judge_record();
    void learn_outcome(const Swap& swap);
    Result<void> enter_term(const ClusterRecord& record);

    // member_following.cpp
    bool hears_leader() const noexcept;
    bool is_contending() const;
    void choose_leader();
    void doubt_itself();
    /// Why it must not take over although it is in sync, and what a person can do. Or else empty.
    std::string impasse() const;
    void consider_seeking();
    void consider_founding();
    Result<void> cut(journal::Place place);

    // member_leading.cpp
    Result<void> begin_leading();
    void step_down(std::string_view why);
    void consider_swapping();
    void consider_giving_way();
    void update_service();
    bool may_be_replaced() const;

    // member_handover.cpp
    void ask_history(const wire::Command& command, const records::Origin& origin,
                     const access::Rights& rights, const Answer& answer);
    Result<Seat> choose_successor(std::string_view named) const;
    void begin_handover(Handover handover);
    void begin_stage(Handover::Stage stage);
    void go_on_with_handover();
    void await_successor();
    void end_handover(const Result<Output>& outcome);
    void ask_to_hand_over(std::string_view successor, const Answer& answer);
    void go_on_with_recovery();
    void end_recovery(const Result<Output>& outcome);

    // member_status.cpp
    std::string leader_address() const;
    std::string problem() const;
    std::vector<MemberStatus> members() const;

    journal::Environment environment_;
    Settings settings_;
    Coordinator& coordinator_;
    Identity identity_;
    std::string address_;
    std::unique_ptr<replication::Replica> replica_;
    bool has_stopped_ = false;

    Time now_{};
    std::chrono::steady_clock::time_point last_tick_;
    Time beat_at_{};
    /// When its disk last had nothing to sync or had synced more, and how much that was.
    Time synced_at_{};
    std::uint64_t synced_index_ = 0;
    Time unfit_until_{};

    std::optional<View> view_;
    bool is_record_valid_ = false;
    /// Of the newest record that it has seen in its term.
    std::uint64_t revision_ = 0;
    Time viewed_at_{};
    /// The same, by a clock that also runs while the member sleeps.
    std::chrono::steady_clock::time_point last_view_;
    Time called_at_{};
    bool is_calling_ = false;
    std::optional<Error> etcd_failure_;
    /// Rule `repeat_swap`: the one swap whose outcome it does not know yet.
    std::optional<Swap> swap_;

    /// When it last heard from a leader, and when it last began to connect to one.
    std::optional<Time> heard_at_;
    Time aimed_at_{};
    /// Since when etcd has shown no lease, or it has been free to found the cluster.
    std::optional<Time> vacant_since_;
    std::optional<Time> contending_since_;
    Time next_cut_{};
    /// It has the first as its `Presence::doubt` until a leader has answered the second.
    std::uint64_t doubt_ = 0;
    std::uint64_t doubt_probe_ = 0;
    std::string logged_impasse_;

    mutable Rounds rounds_;
    /// Set while it leads.
    std::unique_ptr<Leadership> leadership_;
    bool is_serving_ = false;
    std::optional<Error> refusal_;
    std::optional<Time> short_since_;
    /// It lacks copies, and does not say so yet.
    bool is_hesitating_ = false;
    /// When it last told etcd what is committed.
    Time reported_at_{};
    Time isolation_ = timing::least_isolation;
    /// When it last led. No later term's time is earlier.
    commands::WorldTime last_world_time_{};

    /// Each answer that the history still owes has a share of this. A handover waits for them.
    std::shared_ptr<bool> debts_ = std::make_shared<bool>();
    std::optional<Handover> handover_;
    std::optional<Recovery> recovery_;
    bool is_leaving_ = false;
    std::function<void()> on_left_;
};

}  // namespace ecsd::cluster
