#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "cluster/settings.hpp"

// What one view of etcd lets a member try. `own` is what that member says of itself.

namespace ecsd::cluster {

/// Null unless it is present.
const Presence* find_present(const View& view, Id member);
bool is_in_sync(const ClusterRecord& record, Id member);

/// Whether it may found the cluster: at once if it holds a world, and otherwise after a wait.
bool may_found(const View& view, const Presence& own);
/// `world` is only a proposal, unless the member holds it.
Swap found_cluster(const Presence& own, Id world);

// The view of the next five must have a record.

/// Why an in-sync member must not take over.
struct Objection {
    std::string why;
    /// Waiting is not enough to end it.
    bool lasts = true;
};

/// The member's directory, or the record, may have been put back from an earlier time.
std::optional<Objection> objection_to(const View& view, const Presence& member,
                                      std::size_t min_copies);
/// Those of the other in-sync members, in order.
std::vector<std::uint64_t> doubts_of_others(const View& view, Id own);

/// How long it leaves a vacancy to others. The longest journal goes first, so that none is cut.
Time deference(const View& view, const Presence& own);
Swap seek_term(const View& view, const Presence& own, std::size_t min_copies);
/// Whether enough members without this one are fit, and one of them could take over.
bool could_others_serve(const View& view, Id member, std::size_t min_copies, bool must_be_waiting);

/// What a recovery would swap in, and what it may lose, as lines for a person.
struct RecoveryPlan {
    Swap swap;
    std::vector<std::string> report;
};

/// Refuses if the cluster can go on without one. `own` must have its journal's end.
Result<RecoveryPlan> plan_recovery(const View& view, bool is_record_valid, const Presence& own,
                                   std::size_t min_copies);

}  // namespace ecsd::cluster
