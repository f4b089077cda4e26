#pragma once

#include <vector>

#include <ecsd/client.hpp>

#include "inspector/handlers.hpp"
#include "inspector/relations/holders.hpp"

namespace ecsd::inspector {

/// What a despawn would do besides taking its target, as the world is now.
struct DespawnPreview {
    Crowd dependents;
    /// There are at least that many, and they were not followed any further.
    bool has_more_dependents = false;
    /// Those that stay, and point at the target or a dependent.
    std::vector<Holders> holders;
    /// False if there were too many dependents to look at each. There may then be more holders, and
    /// some of those that were found may be dependents.
    bool is_complete = true;
};

Result<DespawnPreview> preview_despawn(World world, Entity target);

}  // namespace ecsd::inspector
