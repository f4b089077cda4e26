#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <span>

#include <ecsd/chunked_array.hpp>

#include "base/raw_bytes.hpp"
#include "world/budget.hpp"
#include "world/despawn_cause.hpp"
#include "world/growth.hpp"
#include "world/world.hpp"

namespace ecsd::world {

/// One change to the world, with what it takes to reverse it. Steps are reversed newest first,
/// so each finds every row exactly where it left it.
struct Step {
    enum class Kind : std::uint8_t {
        /// The newest component was defined.
        defined,
        /// The whole catalog was replaced.
        redefined,
        /// The last `count` rows of `table` are new entities. If any passed over generations,
        /// `saved` has those that their slots had.
        spawned,
        /// The last `count` rows of `table` came from another table.
        arrived,
        /// `count` rows left `table` from `row`, for another table or for good.
        departed,
        despawned,
        /// `size` bytes at `offset` were overwritten, in `count` rows of `column` from `row`.
        overwritten,
        /// The same, in `component` of `count` entities. `saved` has each one's slot and bytes.
        scattered,
        /// `count` collections of component `offset` were edited in `column`. `saved` points past
        /// the last's `SavedSplice`, each of which follows the elements that it removed.
        spliced,
        /// `count` deadlines changed. `saved` has a `SavedDeadline` for each.
        retimed,
        /// The entity in `slot` gained sparse `component`.
        joined,
        /// `count` sparse components were lost. `saved` points past the last's `SavedMember`, each
        /// of which follows its value.
        left,
        /// The entity in `slot` gained or lost its name, which it had in `row`.
        named,
        unnamed,
    };

    Kind kind;
    /// Of a `despawned`.
    DespawnCause cause;
    std::uint32_t row;
    std::uint32_t count;
    std::uint32_t offset;
    std::uint32_t size;
    std::uint32_t slot;
    union {
        Table* table;
        Column* column;
        ComponentId component;
    };
    /// The bytes that were lost.
    const std::byte* saved;
};

struct SavedSplice {
    Splice splice;
    std::uint32_t row;
};

struct SavedMember {
    ComponentId component;
    std::uint32_t slot;
    std::uint32_t row;
};

struct SavedDeadline {
    WorldTime deadline;
    std::uint32_t slot;
};

/// The steps of one transaction. A change first calls `prepare`, which may throw, and then makes
/// the change and calls `add`, which cannot.
class UndoLog {
public:
    /// The log's memory is charged to `bytes`, and that of blocks to `growth` too.
    UndoLog(World& world, Budget& bytes, Growth& growth)
        : world_(world),
          bytes_(bytes),
          growth_(growth),
          steps_(world.memory()),
          names_(world.memory()),
          allocated_(world.memory()),
          retired_(world.memory()) {}
    UndoLog(const UndoLog&) = delete;
    UndoLog& operator=(const UndoLog&) = delete;
    ~UndoLog();

    /// Makes room for two steps, and returns room for `saved_bytes`.
    std::byte* prepare(std::size_t saved_bytes = 0) {
        bytes_.spend(saved_bytes + sizeof(Step));
        steps_.reserve(steps_.size() + 2);
        if (saved_bytes > room_.size()) {
            add_block(saved_bytes);
        }
        std::byte* const saved = room_.data();
        room_ = room_.subspan(saved_bytes);
        return saved;
    }

    /// For a change that takes much longer than its undo is large. It may throw as `prepare` does.
    void progress(std::uint64_t steps) { bytes_.progress(steps); }

    /// Inlined, so that the step is built where it stays.
    [[gnu::always_inline]] void add(const Step& step) noexcept {
        steps_.resize_for_overwrite(steps_.size() + 1);
        steps_.back() = step;
    }

    /// Comes before the splice, which cannot fail, and returns room for the elements that it
    /// removes. Splices that follow each other in one column share a step.
    std::byte* add_splice(Column& column, ComponentId component, SavedSplice splice,
                          std::size_t removed_bytes) {
        const auto bytes = removed_bytes + sizeof splice;
        std::byte* saved = room_.data();
        if (bytes <= room_.size() && !empty() && last().kind == Step::Kind::spliced &&
            last().column == &column && last().saved == saved) {
            bytes_.spend(bytes);
            room_ = room_.subspan(bytes);
        } else {
            saved = prepare(bytes);
            add({.kind = Step::Kind::spliced, .offset = index_of(component), .column = &column});
        }
        store(saved + removed_bytes, splice);
        ++last().count;
        last().saved = saved + bytes;
        return saved;
    }

    /// Comes before the removal, and returns room for the value. Removals that follow each other
    /// share a step, or despawning would take several times the memory that it frees.
    std::byte* add_leaving(SavedMember member, std::size_t value_bytes);

    /// Takes an entity's name away, and keeps it until the log ends.
    void unname(std::uint32_t slot);

    /// The newest step, which may grow as its change goes on.
    Step& last() noexcept { return steps_.back(); }

    /// A block that a rollback frees.
    BlockRef allocate(ComponentId component, std::uint32_t count);

    /// Has a commit free a block, if it is one, that no cell refers to any more.
    void retire(BlockRef block) {
        if (block != BlockRef::none) {
            retired_.push_back(block);
            growth_.remove(world_.collections_.block_bytes(block));
        }
    }

    /// Gives the world another catalog, and keeps the old one until the log ends.
    const Catalog& replace_catalog(Catalog catalog);

    bool empty() const noexcept { return steps_.empty(); }

    /// Calls `visit(entity)` for each entity that was despawned, oldest first.
    template <class Visit>
    void for_each_despawned(Visit visit) const {
        for (const Step& step : steps_) {
            if (step.kind == Step::Kind::despawned) {
                for (std::size_t i = 0; i < step.count; ++i) {
                    visit(despawned_entity(step, i), step.cause);
                }
            }
        }
    }

    /// Reverses every step. Never allocates.
    void roll_back() noexcept;

    /// Frees what was kept for a rollback that will not come.
    void commit() noexcept;

private:
    static constexpr std::size_t steps_per_chunk = 256;

    void add_block(std::size_t least_bytes);
    void reverse(const Step& step) noexcept;
    void reverse_splices(const Step& step) noexcept;
    void reverse_scattered(const Step& step) noexcept;
    void reverse_leavings(const Step& step) noexcept;

    /// A slot is not reused in the transaction that frees it, so it is one generation on.
    Entity despawned_entity(const Step& step, std::size_t index) const noexcept {
        const auto slot = load<std::uint32_t>(step.saved + index * sizeof(std::uint32_t));
        return {slot, world_.entities().generation(slot) - 1};
    }

    World& world_;
    Budget& bytes_;
    Growth& growth_;
    ChunkedArray<Step, steps_per_chunk> steps_;
    ChunkedArray<Names::Name, steps_per_chunk> names_;
    ChunkedArray<BlockRef> allocated_;
    ChunkedArray<BlockRef> retired_;
    std::list<Catalog> catalogs_;
    SmallList<std::span<std::byte>, 2> blocks_;
    std::span<std::byte> room_;
};

}  // namespace ecsd::world
