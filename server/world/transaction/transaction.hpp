#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/error.hpp>

#include "base/protocol_limits.hpp"
#include "world/budget.hpp"
#include "world/despawn_cause.hpp"
#include "world/transaction/observer.hpp"
#include "world/transaction/ruled_changes.hpp"
#include "world/transaction/sweep.hpp"
#include "world/transaction/undo_log.hpp"
#include "world/values.hpp"
#include "world/world.hpp"

namespace ecsd::world {

struct Limits {
    /// The most that `entities` and `tables` may be set to.
    static constexpr std::uint64_t most_entities = 1'000'000'000;
    static constexpr std::uint64_t most_tables = 1'000'000;

    std::uint64_t entities = 100'000'000;
    std::uint64_t tables = 250'000;
    /// What one transaction may add to the world and to its undo log.
    std::uint64_t change_bytes = 4 * gibibyte;
    /// One entity's collection, text or document. It may be up to a gibibyte.
    std::uint64_t collection_bytes = max_collection_bytes;
};

/// For what a journal holds: what was once accepted is accepted again, whatever the limits are now.
inline constexpr Limits widest_limits{UINT32_MAX, UINT32_MAX, UINT64_MAX, gibibyte};

/// What becomes of one component in a migration.
struct Redefinition {
    ComponentId from{};
    /// With its id, revision and short name, and the hints that the conversion needs. The same id
    /// converts nothing. Without this, the component goes.
    std::optional<Component> to;
};

/// A copy of a catalog with these changes, in which every id below `id_bound` is used.
Result<Catalog> redefined(const Catalog& old, std::span<const Redefinition> changes,
                          std::size_t id_bound);

/// What came of an `Edit`.
struct Edited {
    /// The places of the entities that were left as they are. Unless `skips`, the edit stops at the
    /// first, and the transaction must roll back.
    std::vector<std::uint32_t> refused;
    /// For each of them: `collection_full` or `no_element`.
    std::vector<ErrorCode> reasons;
    bool skips = false;
    /// With `keeps_removed`, the elements that the others lost, end to end.
    std::vector<std::byte> removed;
    bool keeps_removed = false;
};

/// The only way to change a world. It rolls back unless committed, to exactly the state it found:
/// the same generations, and the same rows in the same order.
///
/// Its operations are resolved: they take live entities, which may repeat, and known components.
/// Any of them may throw `LimitExceeded` or `std::bad_alloc`; roll back then.
class Transaction {
public:
    /// `observer` and `overseer` may be null.
    Transaction(World& world, const Limits& limits, Observer* observer = nullptr,
                Growth growth = {}, Overseer* overseer = nullptr);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    const World& world() const noexcept { return world_; }

    Result<Catalog::Definition> define(Component component);

    /// Defines a component that has its id, revision and short name.
    Result<void> adopt(Component component);

    /// Converts, replaces and drops components, all at once, and leaves every id below `id_bound`
    /// used. New ids ascend. Pointers into the catalog show the old one until the transaction ends.
    /// After an error, roll back.
    Result<void> redefine(std::span<const Redefinition> changes, std::size_t id_bound);

    /// Makes exactly these handles live, in slots that were free when the transaction began.
    /// They get each component in `values`; parts that are not written are zero.
    void spawn(std::span<const Entity> entities, std::span<const Values> values);

    /// Adds, as zeros, each component that an entity lacks. Then writes the values in order. Of
    /// more elements than a collection can have, it keeps the newest.
    void set(std::span<const Entity> entities, std::span<const Values> values);

    /// Edits the entities in order. Unless the edit adds the component, they must have it.
    void edit(std::span<const Entity> entities, const Edit& edit, Edited& result);

    /// Rewrites each row in turn. The rows must have all of its inputs.
    ///
    /// `is_last` promises that the world is neither read nor changed again in this transaction. The
    /// work then waits for `commit`, where nothing can fail, and so needs no copy to undo it.
    /// Nor can an overseer stop it there. Work that a rule has to judge does not wait.
    void update(std::unique_ptr<Rewrite> rewrite, Runs runs, bool is_last);

    /// `no_deadline` takes an entity's away.
    void set_deadlines(std::span<const Entity> entities, Numbers<WorldTime> deadlines);

    /// Components that an entity lacks are passed over.
    void remove(std::span<const Entity> entities, std::span<const ComponentId> components);

    /// Returns how many different entities there were. It despawns no others, whatever points at
    /// these. The causes are only passed on to the observer.
    std::size_t despawn(std::span<const Entity> entities,
                        DespawnCause cause = DespawnCause::request,
                        std::span<const Entity> causes = {});

    /// Replaces an entity's name with a valid one that no other has, or with none if empty.
    void rename(Entity entity, std::string_view name);

    /// Gives each entity its valid name, or none. Old names are given up first, so entities can
    /// swap theirs. It stops at a name that another entity has, and returns its index.
    std::optional<std::size_t> rename(std::span<const Entity> entities,
                                      std::span<const std::string_view> names);

    bool changed() const noexcept { return !undo_.empty() || last_update_; }

    const RuledChanges& ruled_changes() const noexcept { return ruled_; }

    /// Has the ordered indexes take in what has changed, so that their memory counts as this
    /// transaction's. Otherwise their next reader does that.
    void refresh_indexes() {
        growth_.add(0, [&] { ruled_.refresh_indexes(); });
    }

    /// Calls `visit(entity, cause)`.
    template <class Visit>
    void for_each_despawned(Visit visit) const {
        undo_.for_each_despawned(visit);
    }

    void commit() noexcept;

    /// Never allocates.
    void roll_back() noexcept {
        last_update_.reset();
        ruled_.roll_back();
        undo_.roll_back();
    }

private:
    void note_defined(const Component& component);
    void expect_indexes(const Catalog& old, const Redefinition& change);
    Result<void> convert(const Component& from, const Component& to);
    void write(std::span<const Entity> entities, std::span<const Values> values);
    void drop(std::span<const Entity> entities, ComponentId component, BitSet& from_tables);
    void clear_deadlines(std::span<const Entity> entities);
    std::byte* begin_retiming(std::size_t most);
    void retime(std::uint32_t slot, WorldTime deadline, std::byte* saved);

    BitSet table_mask(std::span<const Values> values) const;
    Table& table_for(const BitSet& mask);
    void reserve_rows(Table& table, std::size_t count);

    void reshape(std::span<const Entity> entities, const BitSet& added, const BitSet& removed);
    void move(const Run& run, Table& destination);
    std::size_t write_rows(std::span<const Entity> entities, std::size_t next,
                           std::span<const Values> values);
    void overwrite(std::span<const Entity> entities, std::span<std::byte* const> cells,
                   const Values& values, std::size_t index);
    void overwrite(Column& column, std::uint32_t row, std::uint32_t count, const Values& values,
                   std::size_t index);

    void write_sparse(std::span<const Entity> entities, const Values& values);
    void leave_sparse(ComponentId component, std::uint32_t slot);

    // Values of variable size.
    void expect_copies(std::size_t count, const Values& values) const;
    void assign(std::span<const Entity> entities, const Values& values);
    void assign_cell(std::byte* cell, const Values& values, std::size_t index);
    void edit_from(std::span<const Entity> entities, std::size_t index, const Edit& edit,
                   Edited& result);
    inline bool edit_cell(Column& column, std::uint32_t row, const Edit& edit, std::size_t index,
                          std::vector<std::byte>* removed, const Entity* linker);
    void shrink(Column& column, std::uint32_t row, ComponentId component);
    void rehouse(Column& column, std::uint32_t row, ComponentId component, std::uint32_t capacity);
    void check_size(ComponentId component, std::uint64_t count) const;
    void save_cells(Column& column, std::uint32_t row, std::uint32_t count);
    void retire_cells(ComponentId component, const Column& column, std::uint32_t row,
                      std::uint32_t count);

    World& world_;
    Observer* observer_;
    const Limits& limits_;
    Budget bytes_;
    Growth growth_;
    UndoLog undo_;
    RuledChanges ruled_;
    std::optional<Sweep> last_update_;
    bool committed_ = false;
};

}  // namespace ecsd::world
