#include "cli/commands/entity_change.hpp"

#include "base/failure.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/table.hpp"
#include "json/json_object.hpp"

namespace ecsd::cli {

void expect_condition(Batch& batch, const Target& target, const Arguments& arguments) {
    if (!arguments.condition.empty()) {
        batch.expect(target, {.where = arguments.condition, .params = arguments.parameters});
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

bool report_skipped(const std::vector<Skipped>& skipped, const Arguments& arguments,
                    Output& output) {
    if (!skipped.empty()) {
        print_skipped({{arguments.operands.front(), skipped.front().reason}}, output);
    }
    return !skipped.empty();
}

std::vector<SkippedOperand> MixedTargets::skipped(const Applied& by_handle,
                                                  const Applied& by_name) const {
    std::vector<SkippedOperand> all;
    all.reserve(by_handle.skipped.size() + by_name.skipped.size());
    for (const auto& one : by_handle.skipped) {
        all.push_back({to_string(handles.at(one.index)), one.reason});
    }
    for (const auto& one : by_name.skipped) {
        all.push_back({std::string(names.at(one.index)), one.reason});
    }
    return all;
}

Result<MixedTargets> parse_targets(std::span<const std::string> operands,
                                   const Arguments& arguments) {
    if (arguments.skip && !arguments.condition.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "--if needs every entity to exist, so it cannot go with --skip");
    }
    MixedTargets targets;
    for (const auto& operand : operands) {
        const auto reference = parse_reference(operand);
        ECSD_TRY(reference);
        if (reference->name.empty()) {
            targets.handles.push_back(reference->handle);
        } else {
            targets.names.push_back(reference->name);
        }
    }
    return targets;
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
    report_skipped((*reply)[*change].skipped, arguments, output);
    return {};
}

}  // namespace ecsd::cli
