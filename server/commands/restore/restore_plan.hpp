#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <ecsd/entity.hpp>
#include <ecsd/restoration.hpp>
#include <ecsd/result.hpp>

#include "commands/restore/past_family.hpp"
#include "world/budget.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

/// What a restore is to make of the live world.
struct RestorePlan {
    /// A member as it is to be.
    struct Target {
        /// Its place in the family, and so in the report.
        std::size_t place = 0;
        /// If it is revived, this is not live yet.
        Entity entity;
        /// With their links rewired.
        std::vector<PastFamily::Value> values{};
        std::string name{};
    };

    /// The members that are put back, in their order.
    std::vector<Target> targets;
    /// Each of those is `revived` or, until it is found to differ, `unchanged`.
    Restoration report;

    /// The family must be up to date with the world. `fresh` has a handle for each dead member.
    static Result<RestorePlan> make(const PastFamily& family, bool takes_back,
                                    const world::World& world, std::span<const Entity> fresh,
                                    world::Budget& work);
};

}  // namespace ecsd::commands
