#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <ecsd/client.hpp>

#include "cli/import/import_plan.hpp"
#include "cli/import/references.hpp"
#include "cli/upsert/matches.hpp"

namespace ecsd::cli {

struct UpsertCounts {
    std::uint64_t added = 0;
    std::uint64_t changed = 0;
    std::uint64_t unchanged = 0;
    /// Entities that have less time to live than their rows give, and keep it.
    std::uint64_t ttls_kept = 0;
    /// Floats that a sheet gives with fewer digits, and that keep theirs.
    std::uint64_t floats_kept = 0;
};

/// What would make the world agree with a plan.
struct Changes {
    struct Row {
        /// Pending if it is added.
        Entity entity;
        bool is_changed = false;
        bool gets_name = false;
        bool gets_ttl = false;
        /// A value that is written points at it.
        bool is_referred_to = false;
    };

    /// The new values of one component, for those of a block's matched rows that need one.
    struct Edits {
        ImportPlan::Values values;
        /// In ascending order.
        std::vector<std::uint32_t> rows{};
        /// For each: part of the value is not from the file.
        std::vector<bool> is_partial{};

        std::optional<ComponentValue> value_for(std::uint32_t row) const;
    };

    struct Block {
        ImportPlan::Block added;
        /// The number of its first added entity among all of the request's.
        std::uint32_t first_added = 0;
        /// For each of the plan's columns.
        std::vector<Edits> edits;
        /// For each tag that the block lacks: the entities that have it.
        std::vector<std::vector<Entity>> removals;
    };

    /// As in the plan.
    std::vector<Row> rows;
    std::vector<Block> blocks;
    /// For each of the plan's names: a value that is written points at the world's entity by it.
    std::vector<bool> names_referred_to;
    UpsertCounts counts;
};

/// Links the plan's references, and compares its values with those of the matches. It asks the
/// server only whether handles are stale. Unless the file `is_same_world`'s, an entity that was
/// matched by its handle may be a stranger, which is neither changed nor newly pointed at.
Result<Changes> find_changes(const ImportPlan& plan, const Matches& matches, Dangling dangling,
                             bool is_same_world, Client& client);

}  // namespace ecsd::cli
