#include <chrono>
#include <optional>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/commands/match_change.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/remote_world.hpp"
#include "json/json_object.hpp"

namespace ecsd::cli {
namespace {

Result<void> show_ttl(const Arguments& arguments, Output& output) {
    const auto target = parse_target(arguments.operands.front());
    ECSD_TRY(target);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    auto batch = client->batch();
    expect_condition(batch, *target, arguments);
    const auto rows = batch.get_raw(*target, {.ttls = true}, if_unable(arguments));
    const auto reply = batch.execute();
    ECSD_TRY(reply);

    const auto found = (*reply)[rows];
    if (report_skipped(found.skipped, arguments, output)) {
        return {};
    }
    const auto ttl = found.chunks.at(0).ttls[0];
    if (output.wants_json()) {
        output.line(JsonObject{}.json("ttl", ttl_json(ttl)).finish());
    } else {
        output.line(ttl ? duration_text(*ttl) : "none");
    }
    return {};
}

Result<void> set_ttl_of_matches(const Ttls& ttl, const Arguments& arguments, Output& output) {
    if (arguments.operands.size() > 1) {
        return entity_with_filter();
    }
    const auto filter = filter_to_change("ttl", arguments);
    ECSD_TRY(filter);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto applied = client->set_ttl(*filter, ttl);
    ECSD_TRY(applied);
    print_changed("Changed", applied->count, output);
    return {};
}

}  // namespace

Result<void> run_ttl(const Arguments& arguments, Output& output) {
    if (arguments.operands.size() == 1 && !has_filter(arguments)) {
        return show_ttl(arguments, output);
    }
    std::optional<std::chrono::microseconds> ttl;
    if (const auto& text = arguments.operands.back(); !equal_ignoring_case(text, "none")) {
        const auto duration = parse_duration(text);
        ECSD_TRY(duration);
        ttl = *duration;
    }
    if (has_filter(arguments)) {
        return set_ttl_of_matches(ttl, arguments, output);
    }
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    return change_entity(*client, arguments, output, [&](Batch& batch, const Target& target) {
        return batch.set_ttl(target, ttl, if_unable(arguments));
    });
}

}  // namespace ecsd::cli
