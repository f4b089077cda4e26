#pragma once

#include <map>
#include <vector>

#include "watch/aspect.hpp"
#include "watch/membership.hpp"
#include "watch/subject.hpp"

namespace ecsd::watch {

/// How a view's matches differ from what its watcher knows, despawns aside. Each list is in the
/// order of slots.
struct Delta {
    std::vector<Entity> entered;
    std::vector<Entity> unmatched;
    /// By the aspects that changed and that the view shows.
    std::map<std::vector<Aspect>, std::vector<Entity>> changed;

    /// Looks only at the entities that `tracks` has stamped after `since`, unless the condition
    /// reads something of another entity that has changed.
    static Delta find(const world::World& world, const Subject& subject, const View& view,
                      const Membership& membership, const Tracks& tracks, Sequence since,
                      world::Budget& work);
};

}  // namespace ecsd::watch
