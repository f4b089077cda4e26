#pragma once

#include <span>
#include <vector>

#include "watch/changes/lookout.hpp"
#include "watch/view.hpp"

namespace ecsd::watch {

/// All that a view matches now.
struct Matches {
    /// In the view's order, if it has one.
    std::vector<Entity> entities;
    Lookout lookout;

    /// It starts with room for `expected`.
    static Matches of(const world::World& world, const Subject& subject, const View& view,
                      std::size_t expected, world::Budget& work);
};

/// The first of some live entities by a view's order, up to its subject's limit.
std::vector<Entity> ranked(const world::World& world, const Subject& subject, const View& view,
                           std::span<const Entity> entities, world::Budget& work);

}  // namespace ecsd::watch
