#pragma once

#include <functional>
#include <optional>

#include <ecsd/client.hpp>

#include "cli/import/import_plan.hpp"
#include "cli/import/references.hpp"
#include "cli/upsert/upsert.hpp"
#include "cli/upsert/upsert_key.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// How often an upsert reads the world, if that moves each time before it can write.
inline constexpr int max_upsert_tries = 5;

struct UpsertOptions {
    std::optional<UpsertKey> key{};
    /// For references that neither the file nor, by name, the world can explain.
    Dangling dangling = Dangling::refuse;
    /// The user says that the file's handles are this world's.
    bool is_same_world = false;
    bool dry_run = false;
    /// Called as each try starts, and just before its request can commit.
    std::function<void()> before_reading = [] {};
    std::function<void()> before_commit = [] {};
};

struct Upserted {
    Upsert upsert;
    /// In a dry run: why the server would refuse these changes.
    std::optional<Error> refusal{};
};

/// Makes the world agree with a plan that was built with `keeps_given`, in one request. If they
/// agree already, it sends none.
Result<Upserted> upsert_entities(const ImportPlan& plan, const UpsertOptions& options,
                                 const Catalog& catalog, Client& client);

}  // namespace ecsd::cli
