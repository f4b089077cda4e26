#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "commands/rules/relations.hpp"
#include "records/recorded_transaction.hpp"
#include "world/budget.hpp"

namespace ecsd::commands {

/// All that follows from despawning some entities, worked out before any of it is done. It goes
/// level by level, so no depth needs recursion. The policy `refuse` is left to whoever judges.
class Cascade {
public:
    /// The roots must be live and outlive it. They may repeat. With `followed` it knows only the
    /// relations of those components, and must not be carried out.
    Cascade(const world::World& world, std::span<const Entity> roots, world::Budget& work,
            const BitSet* followed = nullptr);
    Cascade(const Cascade&) = delete;
    Cascade& operator=(const Cascade&) = delete;

    /// Those that go with the roots, each after the one that takes it along.
    std::span<const Entity> dependents() const noexcept { return dependents_; }
    /// The roots, each once, and then the dependents. These two are for a world with relations.
    std::span<const Entity> all() const noexcept { return all_; }
    bool takes(std::uint32_t slot) const noexcept { return taken_.contains(slot); }

    /// Returns how many different roots there were.
    std::size_t carry_out(records::RecordedTransaction& transaction,
                          world::DespawnCause cause) const;

private:
    /// Entities that stay, and lose their hold on some that go.
    struct Losers {
        const Relation& relation;
        std::vector<Entity> holders;
        std::vector<Entity> causes;
    };

    template <class Visit>
    void for_each_holder(const world::OrderedIndex& index, Entity target, Visit visit) const;
    Losers losers_in(const Relation& relation) const;

    const world::World& world_;
    world::Budget& work_;
    std::vector<Relation> relations_;
    std::span<const Entity> roots_;
    FlatHashSet<std::uint32_t> taken_;
    std::vector<Entity> all_;
    std::span<const Entity> dependents_;
    std::vector<Entity> causes_;
};

/// The roots, each once, and then their dependents. `followed` is as for a `Cascade`.
std::vector<Entity> with_dependents(const world::World& world, std::span<const Entity> roots,
                                    world::Budget& work, const BitSet* followed = nullptr);

}  // namespace ecsd::commands
