#pragma once

#include <cstddef>
#include <cstdint>

#include "base/protocol_limits.hpp"
#include "world/world.hpp"

namespace ecsd::world {

/// Frees the memory that a world holds only because of its past, in small steps.
///
/// A *round* surveys the spare memory and then, if there is enough, moves blocks and names together
/// and shortens arrays. Any transactions may come between its steps. It changes no value, no row's
/// number and no order, so runs and filters outlast it. Pointers to cells, elements and names do
/// not.
class Compactor {
public:
    struct Tuning {
        /// The entities, cells, blocks or columns in a step. Copying 64 bytes counts as one.
        std::size_t step_size = 2048;
        /// A round ends with its survey unless it finds this much, and this share of the world.
        std::size_t least_spare_bytes = 256 * kibibyte;
        std::size_t least_spare_percent = 10;
    };

    /// So many rounds after a change leave nothing more to free. Blocks must first come to rest,
    /// and those that then shrink leave gaps.
    static constexpr unsigned rounds_to_settle = CollectionStore::surveys_to_rest + 2;

    explicit Compactor(World& world) noexcept : world_(world) {}

    void note_change() noexcept { rounds_left_ = rounds_to_settle; }

    /// Takes a step, in a new round if need be. False if that ended the round, or none is needed.
    /// No transaction may be open. Running out of memory ends the round, and does no harm.
    bool step(const Tuning& tuning) noexcept;

private:
    enum class Phase : std::uint8_t {
        idle,
        survey_tables,
        survey_sparse,
        survey_blocks,
        decide,
        move_values,
        tighten_tables,
        tighten_sparse,
        tighten_indexes,
    };

    /// Each of these returns the cost of what it did.
    std::size_t advance(const Tuning& tuning);
    std::size_t visit_table(std::uint32_t id);
    std::size_t visit_sparse(ComponentId component);
    std::size_t move_values(std::uint32_t slot);
    std::size_t tighten_index(std::uint32_t number);

    std::uint32_t phase_length() const noexcept;
    bool is_worth_compacting(const Tuning& tuning) const noexcept;

    World& world_;
    Phase phase_ = Phase::idle;
    /// The next table, component, block, slot or index.
    std::uint32_t cursor_ = 0;
    std::size_t surveyed_bytes_ = 0;
    unsigned rounds_left_ = 0;
};

}  // namespace ecsd::world
