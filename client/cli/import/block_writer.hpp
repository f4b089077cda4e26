#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <ecsd/batch.hpp>
#include <ecsd/flat_hash_map.hpp>

#include "cli/import/import_plan.hpp"

namespace ecsd::cli {

/// Adds commands for a plan's blocks and columns to a request of any size. It changes the values
/// that it is given only while it works on them.
class BlockWriter {
public:
    BlockWriter(Batch& batch, const ImportPlan& plan) : batch_(batch), plan_(plan) {}

    ComponentKey key_of(const Component& component);

    /// The block's names are those of the plan.
    Promised<std::vector<Entity>> spawn(ImportPlan::Block& block);

    /// Whole values, one for each target.
    void set(std::span<const Entity> targets, ImportPlan::Values& values);

    /// Sends what has been added for the server to hold, if that is enough to be worth it.
    Result<void> stage_if_large();

private:
    Column column_of(ImportPlan::Values& values);
    void push_held_back(Entity entity, ImportPlan::Values& values);

    Batch& batch_;
    const ImportPlan& plan_;
    FlatHashMap<const Component*, ComponentKey> keys_;
};

}  // namespace ecsd::cli
