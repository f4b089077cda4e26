#include <cstdint>
#include <utility>

#include "base/failure.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"

namespace ecsd::commands {
namespace {

/// Pays for an update of `rows`, and says whether it may wait for the commit.
bool charge_for_update(Context& context, const records::Assignments& assignments,
                       std::uint64_t rows) {
    std::uint64_t work = 0;
    for (const auto& assignment : assignments.list) {
        work += rows * (1 + assignment.terms.size());
    }
    const bool waits_for_commit = context.is_last_command &&
                                  context.patience.lets_run_unwatched(work * Patience::work_weight);
    context.work.spend(work);
    return waits_for_commit;
}

}  // namespace

Result<void> run(Context& context, const wire::Update& command) {
    const auto text = view(command.assignments());
    context.decoded_bytes.spend(text.size());
    context.work.spend(text.size() * work_per_parsed_byte);
    auto parsed = parse_assignments(text, context.world.catalog(), context.limits.nesting_limit());
    ECSD_TRY(parsed);
    records::Assignments assignments{std::move(*parsed), text};

    if (const auto* filter = command.target_as_Filter()) {
        auto spec = read_filter_spec(context, filter);
        ECSD_TRY(spec);
        context.decoded_bytes.spend(spec->text.size());
        auto matches = records::find_matches(
            context.world, records::update_filter(context.world, *spec, assignments), context.work);
        const auto count = matches.count;
        const bool waits = charge_for_update(context, assignments, count);
        context.transaction.update(std::move(*spec), std::move(matches), std::move(assignments),
                                   waits);
        context.reply.add(count);
        return {};
    }

    const auto required = components_of(assignments.list);
    const auto targets = Targets::resolve(context, target_of(command, required));
    ECSD_TRY(targets);
    targets->report_skipped(context.reply);
    const bool waits = charge_for_update(context, assignments, targets->entities().size());
    context.transaction.update(targets->entities(), std::move(assignments), waits);
    context.reply.add(targets->entities().size());
    return {};
}

}  // namespace ecsd::commands
