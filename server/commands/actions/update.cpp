#include <cstdint>
#include <utility>

#include "base/failure.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"

namespace ecsd::commands {
namespace {

void assign_to(Context& context, const Assignments& assignments, Matches rows) {
    std::uint64_t work = 0;
    for (const auto& assignment : assignments.list) {
        work += rows.count * (1 + assignment.terms.size());
    }
    const bool waits_for_commit = context.is_last_command &&
                                  context.patience.lets_run_unwatched(work * Patience::work_weight);
    context.work.spend(work);
    context.transaction.update(assignments.list, std::move(rows.runs), waits_for_commit);
    context.reply.add(rows.count);
}

}  // namespace

Result<void> run(Context& context, const wire::Update& command) {
    const auto text = view(command.assignments());
    context.decoded_bytes.spend(text.size());
    context.work.spend(text.size() * work_per_parsed_byte);
    auto parsed = parse_assignments(text, context.world.catalog(), context.limits.nesting_limit());
    ECSD_TRY(parsed);
    const Assignments assignments{std::move(*parsed), text};

    if (const auto* filter = command.target_as_Filter()) {
        const auto spec = read_filter_spec(context, filter);
        ECSD_TRY(spec);
        context.decoded_bytes.spend(spec->text.size());
        auto matches = find_matches(context.world, update_filter(context.world, *spec, assignments),
                                    context.work);
        context.record.update_matches(*spec, matches.count, assignments);
        assign_to(context, assignments, std::move(matches));
        return {};
    }

    const auto required = components_of(assignments.list);
    const auto targets = Targets::resolve(context, target_of(command, required));
    ECSD_TRY(targets);
    targets->report_skipped(context.reply);
    context.record.update(targets->entities(), assignments);
    assign_to(context, assignments,
              {world::runs_of(context.world, targets->entities()), targets->entities().size()});
    return {};
}

}  // namespace ecsd::commands
