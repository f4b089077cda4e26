#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "cluster/rounds.hpp"
#include "cluster/settings.hpp"
#include "journal/journal.hpp"
#include "replication/leader/source.hpp"
#include "replication/messages.hpp"

namespace ecsd::cluster {

/// One term, as its leader: what is committed, and who should be in sync. It is `leading.pml` of
/// tests/failover_model, and its comments name that model's rules.
class Leadership final : public replication::Followers {
public:
    /// Another member, as the leader knows it.
    struct Follower {
        Seat seat;
        /// Null while it is not connected.
        replication::Sender* sender = nullptr;
        replication::Confirm confirmed{};
        /// The record has it in sync.
        bool is_in_sync = false;
        /// It has nearly caught up, so commits wait for it until it has.
        bool is_joining = false;
        /// A swap that adds it is in doubt.
        bool is_being_added = false;
        bool has_left = false;

        /// As etcd last showed it.
        bool is_present = false;
        bool is_fit = false;
        bool is_busy = false;

        /// When it last spoke, confirmed a new round, and was not keeping a record waiting.
        Time heard_at{};
        Time answered_at{};
        Time progressed_at{};

        bool is_awaited() const noexcept { return is_in_sync || is_joining || is_being_added; }
    };

    /// What it uses of its member. All of that must outlive it.
    struct Parts {
        const Settings& settings;
        journal::Journal& journal;
        replication::Source& source;
        Rounds& rounds;
        const Time& now;
        /// More is committed or confirmed. This must not end the leadership.
        std::function<void()> on_progress;
    };

    /// The journal's last record must be this term's epoch record, and the view must have a record.
    Leadership(Parts parts, const View& view);
    Leadership(const Leadership&) = delete;
    Leadership& operator=(const Leadership&) = delete;
    ~Leadership() override;

    /// Ends the open round, and has it sent with the journal's new records.
    void flush();
    /// For when more is on the leader's own disk.
    void settle();
    void tick(bool is_view_fresh);

    /// etcd has shown this term, in a call that began after the end of `round`.
    void believe(const View& view, std::uint64_t round, bool is_swap_in_doubt);
    /// The set that the record should have, if that is another. The caller must swap it in.
    std::optional<std::vector<Seat>> propose_set();
    bool wants_other_set() const;

    /// Its epoch record is committed.
    bool is_established() const noexcept { return committed_ >= epoch_index_; }
    bool is_epoch_synced() const { return synced() >= epoch_index_; }
    bool is_all_committed() const { return committed_ == parts_.journal.ledger().index; }
    /// Nothing has confirmed its term lately, so it may have been deposed.
    bool is_cut_off() const noexcept { return parts_.now - confirmed_at_ > timing::cut_off; }
    /// A member that it waits for is quiet, so rounds are to be confirmed by etcd.
    bool is_in_doubt() const;
    /// It would add a member, if etcd showed that one as fit.
    bool awaits_presence() const;

    /// The in-sync members that keep up, and the members that are connected. Both count itself.
    std::size_t copies() const;
    std::size_t connections() const;
    bool could_succeed(const Follower& follower) const;
    const std::vector<Follower>& followers() const noexcept { return followers_; }

private:
    Result<void> check(const replication::Follow& follow) const override;
    void joined(Id member, replication::Sender& sender) override;
    void confirmed(Id member, const replication::Confirm& confirm) override;
    void left(const replication::Sender& sender) noexcept override;
    std::uint64_t round() const override { return parts_.rounds.closed(); }
    std::uint64_t probe() override { return parts_.rounds.open(); }
    bool has_all_as_of(std::uint64_t probe) const override {
        return parts_.rounds.confirmed() >= probe;
    }

    Follower& entry_for(Id member);
    std::uint64_t synced() const { return static_cast<std::uint64_t>(parts_.journal.released()); }
    void confirm_term(std::uint64_t round);
    bool keeps_up(const Follower& follower) const;
    bool may_add(const Follower& follower) const;
    bool may_remove(const Follower& follower) const;

    Parts parts_;
    Seat own_;
    std::uint64_t term_;
    std::uint64_t epoch_index_;
    std::vector<Follower> followers_;
    std::uint64_t committed_ = 0;
    std::uint64_t committed_at_tick_ = 0;
    /// The journal's last record and its samples' bytes, when the followers were last woken.
    std::uint64_t sent_index_ = 0;
    std::uint64_t sent_sample_bytes_ = 0;
    Time began_at_;
    Time confirmed_at_;
    Time beat_at_;
};

}  // namespace ecsd::cluster
