#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "query/drafted_update.hpp"
#include "records/bytes.hpp"
#include "records/operation.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::records {

/// How a live server changes the world. Each method does what the one of that name in
/// `world::Transaction` does, and writes the operation that does it again. After a refusal, roll
/// back and drop the record.
class RecordedTransaction {
public:
    /// `record` is null if none is kept.
    RecordedTransaction(world::Transaction& transaction, ByteWriter* record) noexcept
        : transaction_(transaction), record_(record) {}

    Result<Catalog::Definition> define(const Component& component);
    Result<void> redefine(std::vector<world::Redefinition> changes, std::size_t id_bound);
    void spawn(Entities entities, std::span<const world::Values> values);
    void set(Entities entities, std::span<const world::Values> values, Causes causes = {});
    void remove(Entities entities, std::span<const ComponentId> components, Causes causes = {});
    std::size_t despawn(Entities entities, world::DespawnCause cause, Causes causes = {});
    std::optional<std::size_t> rename(Entities entities, std::span<const std::string_view> names);
    /// With `causes`, no entity may refuse it.
    void edit(Entities entities, const world::Edit& edit, world::Edited& result,
              Causes causes = {});
    void set_deadlines(Entities entities, world::Numbers<world::WorldTime> deadlines);
    /// Only for the record: see `Revive`.
    void revive(Entities entities, Entities former) { write(Revive{entities, former}); }
    /// Does an `Update` or an `UpdateMatches` that `can_be_swept`. `runs` are its targets.
    void sweep(const Operation& update, query::Nodes assignments, world::Runs runs, bool is_last);
    /// The record keeps `formula`, the operation that was drafted, or else the values that change.
    void store(query::DraftedUpdate& update, const Operation* formula);

    const world::World& world() const noexcept { return transaction_.world(); }
    bool changed() const noexcept { return transaction_.changed(); }
    bool has_despawned(Entity entity) const;

    /// Ends the record's list of operations.
    void finish();

private:
    void write(const Operation& operation);

    world::Transaction& transaction_;
    ByteWriter* record_;
};

}  // namespace ecsd::records
