#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"

namespace ecsd::cli {
namespace {

Result<void> despawn_matches(const Arguments& arguments, Output& output) {
    // `--without` alone matches nearly all of a world.
    if (arguments.with.empty() && arguments.where.empty()) {
        return failure(ErrorCode::invalid_argument, "despawn needs an ENTITY, --with or --where");
    }
    if (!arguments.condition.empty() || arguments.skip) {
        return failure(ErrorCode::invalid_argument,
                       "--if and --skip need an ENTITY; --where picks entities by a test");
    }
    const auto filter = filter_of(arguments);
    ECSD_TRY(filter);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto applied = client->despawn(*filter);
    ECSD_TRY(applied);
    output.line(output.wants_json() ? JsonObject{}.number("despawned", applied->count).finish()
                                    : fmt::format("Despawned {}.", entity_count(applied->count)));
    return {};
}

Result<void> despawn_listed(const Arguments& arguments, Output& output) {
    if (has_filter(arguments)) {
        return failure(ErrorCode::invalid_argument,
                       "give either ENTITY or --with, --without and --where; --if tests an ENTITY");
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
