#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <ecsd/result.hpp>

#include "commands/store.hpp"
#include "journal/journal.hpp"
#include "journal/tap.hpp"
#include "replication/leader/backlog.hpp"
#include "replication/limits.hpp"
#include "replication/messages.hpp"

namespace ecsd::replication {

class Sender;

/// Says when a server has all that its world's leader had at some time. A leader always has.
class Upstream {
public:
    virtual ~Upstream() = default;

    /// Gives a number that stands for now.
    virtual std::uint64_t probe() { return 0; }
    virtual bool has_all_as_of(std::uint64_t /*probe*/) const { return true; }
};

/// What the leader of a cluster hears of the members that follow it.
class Followers : public Upstream {
public:
    virtual Result<void> check(const Follow& follow) const = 0;
    /// From here on its journal holds nothing that the leader's lacks.
    virtual void joined(Id member, Sender& sender) = 0;
    virtual void confirmed(Id member, const Confirm& confirm) = 0;
    virtual void left(const Sender& sender) noexcept = 0;
    /// What each member is to be sent, and to send back.
    virtual std::uint64_t round() const = 0;
};

/// A server's journal as its replicas get it. While it has none, it does nothing and holds nothing.
///
/// Work that it has given the scheduler refers to it, as a journal's does.
class Source final : private journal::Tap {
public:
    /// A world that takes long to hash is left alone for this many times as long.
    static constexpr int rest_per_hash = 100;

    /// `upstream` is for a server that is itself a replica.
    Source(const commands::Store& store, const Limits& limits, Upstream* upstream = nullptr)
        : store_(store), limits_(limits), upstream_(upstream != nullptr ? upstream : &own_) {}
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    /// The journal must outlive the senders, or the next call. Those of the last one fail.
    void attach(journal::Journal* journal);

    /// Members may follow it until the next call, unless this is null. All senders fail.
    void lead(Followers* followers);

    /// For a replica or a member that has connected. `wake` says that the sender may have more to
    /// send, and must not ask for it at once.
    Result<std::unique_ptr<Sender>> open(std::function<void()> wake, bool is_member = false);

    /// Whether some client may have been shown this run's moments by a replica.
    bool has_had_replicas() const noexcept { return has_had_replicas_; }
    std::uint64_t backlog_bytes() const noexcept { return backlog_ ? backlog_->bytes() : 0; }

    /// For when more is on the disk, or a probe has been answered.
    void progressed() override;
    /// For when there is a new record or round, and for when more is committed.
    void wake_members() const { wake(true); }
    void wake_replicas() const { wake(false); }

private:
    friend class Sender;

    void added(const Record& record) noexcept override;
    void lost_samples() noexcept override { backlog_->clear(end()); }
    void upkeep() override;

    Place end() const { return {journal_->ledger().index, journal_->ledger().sequence}; }
    /// The last record that can be read from the disk, and the last that a replica may be sent.
    std::uint64_t stored_index() const { return static_cast<std::uint64_t>(journal_->released()); }
    std::uint64_t safe_index() const {
        return std::min(stored_index(), journal_->commit_point().index);
    }
    bool is_safe(const Backlog::Entry& entry) const;

    Upstream& upstream() const noexcept { return followers_ != nullptr ? *followers_ : *upstream_; }
    void wake(bool members) const;
    void fail_all(const char* why);
    void drop_what_all_have() noexcept;
    void remove(const Sender& sender) noexcept;
    void check_hash();

    const commands::Store& store_;
    Limits limits_;
    Upstream own_;
    Upstream* upstream_;
    Followers* followers_ = nullptr;
    journal::Journal* journal_ = nullptr;
    std::vector<Sender*> senders_;
    /// Set while there are senders.
    std::optional<Backlog> backlog_;
    bool has_had_replicas_ = false;

    /// Nothing while a hash is being worked out.
    std::optional<std::chrono::steady_clock::time_point> next_check_ =
        std::chrono::steady_clock::time_point::min();
    /// The moment at which every replica has been checked, if there is one.
    std::optional<Sequence> checked_;
};

}  // namespace ecsd::replication
