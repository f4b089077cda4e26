#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <ecsd/result.hpp>

#include "replication/leader/catch_up.hpp"
#include "replication/leader/mark_sender.hpp"
#include "replication/leader/source.hpp"
#include "replication/limits.hpp"
#include "replication/stream.hpp"

namespace ecsd::replication {

/// The leader's end of one replica's stream: bytes in, bytes out. `Source` makes it.
///
/// It gathers a batch only when the last has been taken: from the backlog if that reaches far
/// enough, and otherwise from the disk, in a lane of the scheduler. A replica is sent only what is
/// committed. A member of the cluster is sent each record as soon as it is made.
class Sender {
public:
    struct Status {
        bool is_seeding = false;
        /// What the replica has on its disk.
        Sequence sequence{};
        std::uint64_t lag_records = 0;
    };

    Sender(Source& source, std::function<void()> wake, bool is_member)
        : source_(source), wake_(std::move(wake)), is_member_(is_member) {}
    Sender(const Sender&) = delete;
    Sender& operator=(const Sender&) = delete;
    ~Sender() { source_.remove(*this); }

    // An error from either of these ends the stream, and is for the replica to hear.
    Result<void> take(const wire::Replication& piece);
    /// At most a frame's worth, which lasts until the next call. Empty if there is nothing yet.
    Result<std::span<const std::byte>> next();

    /// Unless this is null, `next` gives it.
    const Error* error() const noexcept { return failure_ ? &*failure_ : nullptr; }
    Status status() const;
    bool is_member() const noexcept { return is_member_; }

    /// The other end is known to be at long work, so its silence until now does not count.
    void excuse() noexcept { silent_seconds_ = stalled_seconds_ = 0; }
    /// Ends the stream.
    void fail(Error error);

private:
    friend class Source;

    /// One stretch of reading from the disk. The scheduler's work may outlive the sender.
    struct Round {
        Round(journal::Disk& disk, const CatchUp::Plan& plan) : reader(disk, plan) {}

        CatchUp reader;
        std::optional<CatchUp::Batch> batch;
        /// All samples that had been taken when it began, if they were all on the disk.
        std::optional<std::uint64_t> sample_bytes;
        bool is_reading = false;
    };

    /// A replica's probe, on its way to an answer.
    struct Probe {
        std::uint64_t number = 0;
        std::uint64_t upstream = 0;
        /// The record that must have been sent, once that is known.
        std::optional<std::uint64_t> index{};
    };

    void wake() const { wake_(); }
    /// A replica takes part in one comparison of hashes at a time, however long it takes to get
    /// there.
    bool is_free_to_check() const noexcept { return place_ && !unchecked_time_ && !check_; }
    void begin_check(std::uint64_t index);
    void take_hash(std::uint64_t index, const std::optional<std::string>& hash);
    void upkeep();
    std::optional<std::uint64_t> next_entry() const noexcept { return next_entry_; }

    Result<void> take(const Record& record);
    Result<void> take_confirm(const Confirm& confirm);
    Result<void> check_prefix(const Follow& follow) const;
    Result<void> admit_member(const Follow& follow);
    /// The last record that it may read from the disk.
    std::uint64_t readable_index() const {
        return is_member_ ? source_.stored_index() : source_.safe_index();
    }
    Progress progress() const;
    void gather();
    void gather_from_disk();
    void gather_from_backlog();
    void gather_check();
    bool has_samples() const;
    void begin_round();
    void read_on();
    bool answer_probe();

    Source& source_;
    std::function<void()> wake_;
    bool is_member_;
    Id member_;
    /// Tells the scheduler's work whether the sender is still there.
    std::shared_ptr<bool> alive_ = std::make_shared<bool>();
    std::optional<Error> failure_;
    StreamReader input_{Limits::confirmation_bytes};

    bool is_following_ = false;
    /// The member has been told to cut its journal, so nothing that it confirms counts.
    bool is_cutting_ = false;
    /// Where the replica's journal ends once it has all that has been gathered. Nothing while it is
    /// being seeded.
    std::optional<Place> place_;
    /// Of the replica's last record, until that has been compared with the leader's.
    std::optional<WallTime> unchecked_time_;
    /// If this is all that the sampler has taken, the samples of that place have been gathered too.
    std::optional<std::uint64_t> sample_bytes_;
    /// At most one of these two is set.
    std::optional<std::uint64_t> next_entry_;
    std::shared_ptr<Round> round_;

    /// The comparison that it has yet to finish. The hash is empty while it is being worked out.
    std::optional<Hash> check_;
    bool is_check_sent_ = false;
    /// Set once it follows.
    std::optional<MarkSender> marks_;
    ByteWriter gathered_;
    std::size_t taken_ = 0;
    bool owes_progress_ = false;
    std::uint64_t sent_round_ = 0;

    Confirm confirmed_;
    std::optional<Probe> probe_;
    std::uint64_t answered_probe_ = 0;
    /// Upkeeps since the replica last spoke, and since it last had room for more.
    int silent_seconds_ = 0;
    int stalled_seconds_ = 0;
};

}  // namespace ecsd::replication
