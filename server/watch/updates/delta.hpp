#pragma once

#include <optional>
#include <span>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/position.hpp>

#include "watch/changes/interests.hpp"
#include "watch/changes/lookout.hpp"
#include "watch/updates/membership.hpp"
#include "watch/view.hpp"

namespace ecsd::watch {

/// How a view's matches differ from what its watcher knows, despawns aside.
struct Delta {
    struct Changed {
        /// Those that changed and that the view shows.
        std::vector<Aspect> aspects;
        std::vector<Entity> entities;
    };

    std::vector<Entity> entered;
    std::vector<Entity> unmatched;
    std::vector<Changed> changed;
    /// For a view with an order: all of its matches, unless they are sure to be as they were.
    std::optional<std::vector<Entity>> ranking;
    /// Set if all the matches were searched for.
    std::optional<Lookout> lookout;
};

/// What a watcher knows, and since when.
struct Standpoint {
    const Subject& subject;
    const View& view;
    const Membership& membership;
    /// Null if the members are not simply the view's matches at `since`.
    const Lookout* lookout;
    Sequence since;
};

/// Finds deltas in one of two ways, whichever is quicker. It tests the entities that have changed,
/// or it searches for all the matches as a query would. So no update costs much more than polling.
class DeltaFinder {
public:
    explicit DeltaFinder(const Interests& interests) noexcept : interests_(interests) {}

    Delta find(const world::World& world, const Standpoint& from, world::Budget& work);
    void release_memory() noexcept { marks_ = {}; }

private:
    class Sorter;

    std::vector<Aspect> changed_aspects(const Standpoint& from) const;
    bool has_moved_anchor(const world::World& world, const Standpoint& from) const;
    std::optional<std::vector<Entity>> changed_entities(const world::World& world,
                                                        const Standpoint& from,
                                                        std::span<const Aspect> aspects) const;
    std::vector<Entity> compare(const world::World& world, const Standpoint& from,
                                std::vector<Entity> matches, Delta& delta);

    const Interests& interests_;
    /// All clear between calls. It is kept so that a small watch need not clear a large world's.
    BitSet marks_;
};

}  // namespace ecsd::watch
