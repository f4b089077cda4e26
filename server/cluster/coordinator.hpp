#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

// What a cluster keeps in etcd, and all that a member asks of it.

namespace ecsd::cluster {

/// A member's place in the record.
struct Seat {
    Id id;
    /// Where the others reach it.
    std::string address;

    bool operator==(const Seat&) const = default;
};

/// The one value that the members must agree on. Only a swap changes it.
struct ClusterRecord {
    Id world;
    std::uint64_t term = 0;
    Seat leader;
    /// The leader is among them.
    std::vector<Seat> in_sync;
    /// Unless it is zero, the leader is handing over to this member.
    Id successor;
    /// The term that the latest recovery began, or zero.
    std::uint64_t recovery_term = 0;
    /// From a recovery until a leader has put new handles beyond those that it may have lost.
    bool may_have_lost_handles = false;
    /// At least this much is committed, so no directory that lacks it may lead.
    Sequence committed{};

    bool operator==(const ClusterRecord&) const = default;
};

enum class Activity : std::uint8_t { waiting, following, leading };

/// Where a journal ends. One that ends no earlier than another has all of that one's commits.
struct JournalEnd {
    /// Of its last epoch.
    std::uint64_t term = 0;
    std::uint64_t index = 0;

    auto operator<=>(const JournalEnd&) const = default;
};

/// What a running member says of itself.
struct Presence {
    Id id;
    /// Empty until it listens.
    std::string address;
    /// Zero if its directory holds none.
    Id world;
    /// The highest that it has known, and the record's last revision that it has seen in it.
    std::uint64_t term = 0;
    std::uint64_t revision = 0;
    Activity activity = Activity::waiting;
    /// It could lead now.
    bool is_fit = false;
    /// Both are zero unless it is waiting, so that they seldom change.
    JournalEnd end{};
    Sequence sequence{};
    /// Its world's thread is at long work. The coordinator sets this: see `pulse`.
    bool is_busy = false;
    /// A random number, unless it is sure that it has all that the record promises of it.
    std::uint64_t doubt = 0;
    /// The doubts that it has seen while it contends. They show that `end` is no older than them.
    std::vector<std::uint64_t> answers{};

    bool operator==(const Presence&) const = default;
};

/// All that etcd held of a cluster at one moment.
struct View {
    std::optional<ClusterRecord> record;
    /// That of the record's last change. Zero if there is no record.
    std::uint64_t revision = 0;
    /// The leader's key is there, so its lease has neither run out nor been given up.
    bool is_leased = false;
    /// In any order.
    std::vector<Presence> present;
};

struct Swap {
    /// It lands only if the record has this revision or, with zero, if there is no record.
    std::uint64_t revision = 0;
    ClusterRecord record;
    /// As it lands, it also sets the leader's key under this process's leader's lease.
    bool takes_lease = false;
};

/// One member's way to etcd. The world's thread makes every call, and none of them waits.
///
/// It keeps two leases alive by itself, whatever that thread is doing: one for the member's
/// presence, and the leader's lease. Destroying it gives up both.
class Coordinator {
public:
    /// It is called once, later, on the world's thread, and never after the coordinator has gone.
    using Done = std::function<void(const Result<View>&)>;

    static constexpr std::chrono::seconds lease_time{2};
    static constexpr std::chrono::milliseconds renewal_interval{500};
    /// A read or a swap that has had no answer for this long fails.
    static constexpr std::chrono::seconds call_timeout{1};
    /// A member is busy when its last pulse is this old.
    static constexpr std::chrono::milliseconds busy_after{500};

    virtual ~Coordinator() = default;

    // A member has only one read or swap under way at a time.

    /// One linearizable read, which begins after this call. A record that cannot be understood is
    /// an error, and never passes for a missing one.
    virtual void read(Done done) = 0;

    /// One transaction. Its view is from just after it, whether it landed or not. After an error it
    /// may have landed, or may yet land.
    ///
    /// With `takes_lease`, it first gets a leader's lease unless it has one that is alive, and
    /// renews that from then on. A lease that has run out is replaced only by such a swap.
    virtual void swap(const Swap& swap, Done done) = 0;

    /// Stops renewing the leader's lease, if it has one, and tries to revoke it at once. That holds
    /// also for a lease that a swap is still getting. A later swap gets a new one.
    virtual void resign() = 0;

    /// From now on etcd is to show this, and to show it again after any outage. It is written only
    /// when it changes. Every call has the same id, unless the member has become a newcomer.
    virtual void announce(const Presence& presence) = 0;

    /// The world's thread is alive. While the last pulse is older than `busy_after`, the presence
    /// says `is_busy`. While it is older than `patience`, neither lease is renewed.
    virtual void pulse(std::chrono::milliseconds patience) = 0;
};

}  // namespace ecsd::cluster
