#include "cli/upsert/upserter.hpp"

#include <utility>

#include "base/failure.hpp"
#include "cli/upsert/changes.hpp"
#include "cli/upsert/foresight.hpp"
#include "cli/upsert/matches.hpp"
#include "cli/upsert/request.hpp"

namespace ecsd::cli {
namespace {

Result<Upsert> read_world(const ImportPlan& plan, const UpsertOptions& options,
                          const Catalog& catalog, Client& client) {
    options.before_reading();
    auto matches = match_rows(plan, options.key, options.dangling, client);
    ECSD_TRY(matches);
    auto changes = find_changes(plan, *matches, options.dangling, options.is_same_world, client);
    ECSD_TRY(changes);
    return Upsert{catalog, plan, options.key, *std::move(matches), *std::move(changes)};
}

Result<void> commit(Upsert& upsert, const UpsertOptions& options, Client& client) {
    auto batch = client.batch();
    ECSD_TRY(add_changes(batch, upsert));
    options.before_commit();
    ECSD_TRY(batch.execute());
    return {};
}

bool is_of_a_rule(ErrorCode code) {
    using enum ErrorCode;
    return code == out_of_bounds || code == name_taken || code == duplicate_key ||
           code == dangling_reference;
}

bool is_of_an_expectation(ErrorCode code) {
    using enum ErrorCode;
    return code == expectation_failed || code == stale_handle || code == missing_component;
}

/// Why the server refuses these changes or, in a dry run, would.
std::optional<Error> try_changes(Upsert& upsert, const UpsertOptions& options, Client& client) {
    if (upsert.changes.counts.added + upsert.changes.counts.changed == 0) {
        return std::nullopt;
    }
    if (options.dry_run) {
        const auto missing = find_missing_right(upsert, client.server());
        return missing ? missing : find_broken_rule(upsert, client);
    }
    const auto committed = commit(upsert, options, client);
    if (committed) {
        return std::nullopt;
    }
    const Error& refusal = committed.error();
    return is_of_a_rule(refusal.code) ? find_broken_rule(upsert, client).value_or(refusal)
                                      : refusal;
}

}  // namespace

Result<Upserted> upsert_entities(const ImportPlan& plan, const UpsertOptions& options,
                                 const Catalog& catalog, Client& client) {
    Error previous{};
    for (int tries = 1;; ++tries) {
        auto upsert = read_world(plan, options, catalog, client);
        ECSD_TRY(upsert);
        auto refusal = try_changes(*upsert, options, client);
        if (!refusal) {
            return Upserted{*std::move(upsert)};
        }
        // A name or key may have been taken since it was read. The next try then matches its
        // holder, so the file is at fault only if that breaks the rule in the same way.
        const bool may_be_race = is_of_a_rule(refusal->code) ? refusal->message != previous.message
                                                             : is_of_an_expectation(refusal->code);
        if (may_be_race && tries < max_upsert_tries) {
            previous = *std::move(refusal);
            continue;
        }
        if (may_be_race) {
            return failure(refusal->code, "the world changed during each of {} tries: {}", tries,
                           refusal->message);
        }
        if (!options.dry_run) {
            return *refusal;
        }
        return Upserted{*std::move(upsert), std::move(refusal)};
    }
}

}  // namespace ecsd::cli
