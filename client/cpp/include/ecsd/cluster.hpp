#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/position.hpp>

namespace ecsd {

enum class MemberRole : std::uint8_t {
    /// etcd does not show it as running.
    absent,
    /// It runs, and has no leader.
    waiting,
    follower,
    leader,
};

/// The enumerator's own name.
std::string_view to_string(MemberRole role);

struct MemberStats {
    Id id;
    std::string address;
    MemberRole role = MemberRole::absent;
    /// It has every committed change, and so may take over.
    bool in_sync = false;
    /// Only the leader knows the rest. It is being sent a copy of the world.
    bool seeding = false;
    bool connected = false;
    /// What it has on its disk, and how many of the leader's records that lacks.
    Sequence sequence{};
    std::uint64_t lag_records = 0;
};

/// A cluster, as one of its members sees it.
struct ClusterStats {
    std::string name;
    /// The member that answers.
    Id member;
    MemberRole role = MemberRole::absent;
    std::uint64_t term = 0;
    /// The leader's address. Empty if none is known.
    std::string leader;
    std::uint32_t min_copies = 0;
    /// It leads, and takes writes.
    bool takes_writes = false;
    Sequence committed_sequence{};
    /// If not, the rest is as etcd last showed it.
    bool reaches_etcd = false;
    /// What is wrong, for a person. Empty if all is well.
    std::string problem;
    std::vector<MemberStats> members{};

    bool is_healthy() const { return takes_writes || role == MemberRole::follower; }
};

struct RecoverOptions {
    /// Recover, whatever that loses. Without it, nothing changes.
    bool allow_loss = false;
};

/// Who leads after a handover or a recovery, or who would.
struct Succession {
    Id member;
    /// Its address.
    std::string leader;
    std::uint64_t term = 0;
    /// For a recovery: the last change that this member has, and what may be lost, for a person.
    Sequence sequence{};
    std::vector<std::string> report{};
};

}  // namespace ecsd
