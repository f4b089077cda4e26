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

    /// Looks only at the entities that `tracks` has stamped after `since`.
    static Delta find(const world::World& world, const Subject& subject, const View& view,
                      const Membership& membership, const Tracks& tracks, Sequence since,
                      world::Budget& work);
};

/// Calls `visit(entity, matches)` for each of some live entities.
template <class Visit>
void test_each(const world::World& world, const View& view, std::span<const Entity> entities,
               world::Budget& work, Visit visit) {
    world::RowMarks marks;
    while (!entities.empty()) {
        const auto run = world.first_run(entities);
        view.filter.test(run, work, marks);
        for (std::size_t i = 0; i < run.count; ++i) {
            visit(entities[i], marks[i] != 0);
        }
        entities = entities.subspan(run.count);
    }
}

}  // namespace ecsd::watch
