#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "budget.hpp"
#include "protocol_limits.hpp"
#include "undo_log.hpp"
#include "world.hpp"

namespace ecsd::world {

struct Limits {
    /// The most that `entities` and `tables` may be set to.
    static constexpr std::uint64_t most_entities = 1'000'000'000;
    static constexpr std::uint64_t most_tables = 1'000'000;

    std::uint64_t entities = 100'000'000;
    std::uint64_t tables = 250'000;
    /// What one transaction may add to the world and to its undo log.
    std::uint64_t change_bytes = 4 * gibibyte;
};

/// Bytes to write into one component of many entities. They are already normalised.
struct Values {
    ComponentId component{};
    /// The part of each value to write. For a tag the size is 0.
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    /// `data` is one part for all entities, and not one for each.
    bool uniform = false;
    std::span<const std::byte> data;

    std::size_t stride() const noexcept { return uniform ? 0 : size; }
};

/// The only way to change a world. It rolls back unless committed, to exactly the state it found:
/// the same generations, and the same rows in the same order.
///
/// Its operations are resolved: they take live entities, which may repeat, and known components.
/// Any of them may throw `LimitExceeded` or `std::bad_alloc`; roll back then.
class Transaction {
public:
    Transaction(World& world, const Limits& limits);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    const World& world() const noexcept { return world_; }

    Result<Catalog::Definition> define(Component component);

    /// Makes exactly these handles live, in slots that were free when the transaction began.
    /// They get each component in `values`; parts that are not written are zero.
    void spawn(std::span<const Entity> entities, std::span<const Values> values);

    /// Adds, as zeros, each component that an entity lacks. Then writes the values in order.
    void set(std::span<const Entity> entities, std::span<const Values> values);

    /// Components that an entity lacks are passed over.
    void remove(std::span<const Entity> entities, std::span<const ComponentId> components);

    /// Returns how many different entities there were.
    std::size_t despawn(std::span<const Entity> entities);

    /// Replaces an entity's name with a valid one that no other has, or with none if empty.
    void rename(Entity entity, std::string_view name);

    /// Gives each entity its valid name, or none. Old names are given up first, so entities can
    /// swap theirs. It stops at a name that another entity has, and returns its index.
    std::optional<std::size_t> rename(std::span<const Entity> entities,
                                      std::span<const std::string_view> names);

    bool changed() const noexcept { return !undo_.empty(); }

    template <class Visit>
    void for_each_despawned(Visit visit) const {
        undo_.for_each_despawned(visit);
    }

    void commit() noexcept { committed_ = true; }

    /// Never allocates.
    void roll_back() noexcept { undo_.roll_back(); }

private:
    BitSet table_mask(std::span<const Values> values) const;
    Table& table_for(const BitSet& mask);
    void reserve_rows(Table& table, std::size_t count);

    void reshape(std::span<const Entity> entities, const BitSet& added, const BitSet& removed);
    void move(const Run& run, Table& destination);
    void write_rows(std::span<const Entity> entities, std::span<const Values> values);
    void overwrite(Column& column, std::uint32_t row, std::uint32_t count, const Values& values,
                   std::size_t index);

    void write_sparse(std::span<const Entity> entities, const Values& values);
    void leave_sparse(ComponentId component, std::uint32_t slot);

    World& world_;
    const Limits& limits_;
    Budget bytes_;
    UndoLog undo_;
    bool committed_ = false;
};

}  // namespace ecsd::world
