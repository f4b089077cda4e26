#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/commands/match_change.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/remote_world.hpp"

namespace ecsd::cli {
namespace {

Result<void> despawn_matches(const Arguments& arguments, Output& output) {
    const auto filter = filter_to_change("despawn", arguments);
    ECSD_TRY(filter);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto applied = client->despawn(*filter);
    ECSD_TRY(applied);
    print_changed("Despawned", applied->count, output);
    return {};
}

Result<void> despawn_listed(const Arguments& arguments, Output& output) {
    if (has_filter(arguments)) {
        return entity_with_filter();
    }
    const auto targets = parse_targets(arguments.operands, arguments);
    ECSD_TRY(targets);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);

    auto batch = client->batch();
    expect_condition(batch, targets->handles, arguments);
    expect_condition(batch, targets->names, arguments);
    const auto by_handle = batch.despawn(targets->handles, if_unable(arguments));
    const auto by_name = batch.despawn(targets->names, if_unable(arguments));
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    print_skipped(targets->skipped((*reply)[by_handle], (*reply)[by_name]), output);
    return {};
}

}  // namespace

Result<void> run_despawn(const Arguments& arguments, Output& output) {
    return arguments.operands.empty() ? despawn_matches(arguments, output)
                                      : despawn_listed(arguments, output);
}

}  // namespace ecsd::cli
