#include "entity_change.hpp"

#include "failure.hpp"
#include "json_object.hpp"
#include "remote_world.hpp"
#include "table.hpp"

namespace ecsd::cli {

void expect_condition(Batch& batch, const Target& target, const Arguments& arguments) {
    if (!arguments.condition.empty()) {
        batch.expect(target, {.where = arguments.condition});
    }
}

IfUnable if_unable(const Arguments& arguments) {
    return arguments.skip ? IfUnable::skip : IfUnable::refuse;
}

void print_skipped(const std::vector<SkippedOperand>& skipped, Output& output) {
    Table table({"SKIPPED", "REASON"});
    for (const auto& [entity, reason] : skipped) {
        if (output.wants_json()) {
            output.line(
                JsonObject{}.text("skipped", entity).text("reason", to_string(reason)).finish());
        } else {
            table.add({entity, std::string(to_string(reason))});
        }
    }
    table.print(output);
}

Result<void> change_entity(Client& client, const Arguments& arguments, Output& output,
                           const AddChange& add) {
    const auto target = parse_target(arguments.operands.front());
    ECSD_TRY(target);
    auto batch = client.batch();
    expect_condition(batch, *target, arguments);
    const auto change = add(batch, *target);
    ECSD_TRY(change);
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    const auto applied = (*reply)[*change];
    for (const auto& skipped : applied.skipped) {
        print_skipped({{arguments.operands.front(), skipped.reason}}, output);
    }
    return {};
}

}  // namespace ecsd::cli
