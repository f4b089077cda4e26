#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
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
#include "records/shares.hpp"
#include "records/unsampled.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::records {

/// How a live server changes the world. Each method does what the one of that name in
/// `world::Transaction` does, and writes the operation that does it again. After a refusal, roll
/// back and drop the record.
///
/// Of a sampled struct, the record has only that an entity gains it, with its first value: the one
/// that it has when the request ends.
class RecordedTransaction {
public:
    /// `record` is null if none is kept. Other writes to sampled structs are noted in `unsampled`.
    /// If that is null, the record ends with each of those structs, whole.
    RecordedTransaction(world::Transaction& transaction, ByteWriter* record,
                        Unsampled* unsampled = nullptr) noexcept
        : transaction_(transaction), record_(record), unsampled_(unsampled) {}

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
    /// Does an `Update` or an `UpdateMatches` that `can_be_swept`. `runs` are its targets. It
    /// either names no sampled value, or writes nothing else.
    void sweep(const Operation& update, query::Nodes assignments, world::Runs runs, bool is_last);
    /// Does an `Update` as `query::update_row` does. It names no sampled value.
    std::optional<query::CutResult> update_row(const Operation& update, query::Nodes assignments,
                                               Entity entity);
    /// The record keeps `formula`, the operation that was drafted, or else the values that change.
    void store(query::DraftedUpdate& update, const Operation* formula);
    /// For the targets of a drafted update. A sampled value that it leaves as it is may never have
    /// been journaled.
    void note_assigned(query::Nodes assignments, Entities targets);

    const world::World& world() const noexcept { return transaction_.world(); }
    /// Whether there is anything to commit.
    bool changed() const noexcept { return transaction_.changed() || !owed_.empty(); }
    bool has_despawned(Entity entity) const;

    /// Ends the record's list of operations.
    void finish();
    const Shares& shares() const noexcept { return shares_; }

private:
    void write(const Operation& operation);
    void write_whole(ComponentId component, Entities entities);

    /// False for all, if there is no record.
    bool is_sampled(ComponentId component) const noexcept {
        return record_ != nullptr && world().catalog().is_sampled(component);
    }
    void set_with_sampled(Entities entities, std::span<const world::Values> values);
    void note_gained(ComponentId component, Entities entities);
    void owe_gained(ComponentId component);
    void note_sampled(ComponentId component, Entities entities);

    world::Transaction& transaction_;
    ByteWriter* record_;
    Unsampled* unsampled_;
    /// The sampled structs that the record is to end with.
    std::map<ComponentId, std::vector<Entity>> owed_;
    /// Those that have been gained. They are owed too if their component is written again.
    std::map<ComponentId, std::vector<Entity>> gained_;
    Shares shares_;
};

}  // namespace ecsd::records
