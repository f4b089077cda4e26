#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/position.hpp>

#include "cluster/coordinator.hpp"

namespace ecsd::cluster {

/// The fields of `wire::MemberStats`.
struct MemberStatus {
    Seat seat;
    /// Nothing if it is absent.
    std::optional<Activity> activity{};
    bool is_in_sync = false;
    bool is_seeding = false;
    bool is_connected = false;
    Sequence sequence{};
    std::uint64_t lag_records = 0;
};

/// The fields of `wire::ClusterStats`.
struct Status {
    std::string name;
    Id member;
    Activity activity = Activity::waiting;
    std::uint64_t term = 0;
    std::string leader;
    std::uint32_t min_copies = 0;
    bool takes_writes = false;
    Sequence committed{};
    bool reaches_etcd = false;
    std::string problem;
    std::vector<MemberStatus> members;
};

}  // namespace ecsd::cluster
