#pragma once

#include <optional>

#include "cli/import/import_plan.hpp"
#include "cli/upsert/changes.hpp"
#include "cli/upsert/matches.hpp"
#include "cli/upsert/upsert_key.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// One try at an upsert: the file, what was read of the world, and what follows from the two.
struct Upsert {
    const Catalog& catalog;
    const ImportPlan& plan;
    std::optional<UpsertKey> key;
    Matches matches;
    Changes changes;
};

}  // namespace ecsd::cli
