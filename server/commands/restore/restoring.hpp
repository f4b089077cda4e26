#pragma once

#include <vector>

#include <ecsd/entity.hpp>

#include "commands/restore/past_family.hpp"
#include "commands/restore/recent_revivals.hpp"

namespace ecsd::commands {

/// What a store and the Restore that it runs have to tell each other.
struct Restoring {
    const PastFamily& family;
    const RecentRevivals& recent;
    /// The handles that those whom it revived last had.
    std::vector<Entity> revived{};
    /// Once it has been judged, it must be rolled back.
    bool is_dry_run = false;
};

}  // namespace ecsd::commands
