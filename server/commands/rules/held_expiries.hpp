#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "world/transaction/ruled_changes.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

/// Sets aside the expiries that the policy `refuse` holds back, so that they delay no others, and
/// makes each due again once something that held it has changed. None of this is stored: after a
/// restart they are all due, and are judged again.
class HeldExpiries {
public:
    struct Verdict {
        std::vector<Entity> going;
        /// For the log. Empty unless an expiry was set aside for the first time.
        std::string warning;
    };

    explicit HeldExpiries(world::World& world) noexcept : world_(world) {}

    /// Sets aside those of some due entities that cannot go. Others that are due may join those
    /// that can, if they have to go together.
    Verdict judge(std::vector<Entity> due, world::WorldTime now);

    /// Takes in what a transaction has committed.
    void note(const world::RuledChanges& changes) noexcept;

private:
    /// Appends those that are due again.
    void wake(std::uint32_t changed, std::vector<Entity>& woken);
    /// False if the log has had this expiry already.
    bool is_news(Entity held);
    void forget_those_that_went();
    void wake_all() noexcept;

    world::World& world_;
    /// Pairs of slots. The second may be free to go once the first has changed, or is free to go.
    std::set<std::pair<std::uint32_t, std::uint32_t>> holds_;
    /// The expiries that the log has had, with their deadlines.
    FlatHashMap<Entity, world::WorldTime> told_;
    /// How many it had when it was last weeded.
    std::size_t told_and_alive_ = 0;
};

}  // namespace ecsd::commands
